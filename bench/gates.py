"""Measures `andon hook` while 50 gates are in force, on the calls that an agent makes all day."""

import json
import statistics
import subprocess
import time
from pathlib import Path

import supplies
from hooks import CALL_GAP_SECONDS, CALLS, TARGET_MS
from report import Figure
from supplies import BenchError, Json

GATED_COMMANDS = """git push, git reset --hard, git clean -f, git branch -D, rm -r, npm publish, cargo publish,
    docker push, docker system prune, kubectl apply, kubectl delete, helm upgrade, helm uninstall, terraform apply,
    terraform destroy, pulumi up, fly deploy, vercel deploy, wrangler deploy, gcloud run deploy, aws s3 rm,
    aws s3 sync, gh pr merge, gh release create, prisma migrate, alembic upgrade, rails db:migrate, dropdb,
    twine upload, ssh""".split(",")
GATED_PATHS = """**/.env* **/*.pem **/*.key ~/.ssh/** ~/.aws/** /etc/** **/migrations/** **/.github/workflows/**
    **/secrets/** **/*.tfstate **/Dockerfile **/{package-lock.json,Cargo.lock} **/credentials* **/infra/**/*.tf
    **/.npmrc""".split()
GATED_TOOLS = "WebFetch mcp__github__merge_* mcp__slack__* mcp__postgres__execute mcp__*__delete_*".split()

COMMANDS = [
    "git status --short && git diff --stat",
    "cd web && npm test -- --run 2>&1 | tail -40",
    "RUST_BACKTRACE=1 cargo test parser -- --nocapture > test.log 2>&1; grep -n 'panicked' test.log",
    "git add -A && git commit -m \"$(cat <<'EOF'\nRetry a failed git push\n\nIt doesn't loop any more.\nEOF\n)\"",
    'for f in $(git ls-files "*.py"); do python -m py_compile "$f" || echo "bad: $f"; done',
    "find src -name '*.ts' -print0 | xargs -0 grep -n 'TODO' | sort | head -20",
    "python - <<'EOF'\n" + "import json\nprint(json.dumps({'rows': list(range(10))}))\n" * 30 + "EOF",
]
HELD_COMMANDS = ["cargo test && git -C . push origin main", "sudo env CI=1 bash -c 'kubectl apply -f app.yaml'"]
SOURCE = "    let total: u32 = rows.iter().map(|row| row.len()).sum();\n"


def add_gates(binary: Path, environment: dict[str, str]) -> int:
    rules = {"--command": GATED_COMMANDS, "--path": GATED_PATHS, "--tool": GATED_TOOLS}
    gates = [f"{flag}={rule.strip()}" for flag, some in rules.items() for rule in some]
    for number, gate in enumerate(gates):
        add: list[str | Path] = [binary, "gate", "add", f"gate-{number}", gate]
        if (added := subprocess.run(add, env=environment, capture_output=True, text=True, check=False)).returncode:
            raise BenchError(f"{gate} was refused: {added.stderr}")
    return len(gates)


def call_time(binary: Path, environment: dict[str, str], project: Path, calls: list[Json], is_held: bool) -> float:
    """The median of each call in milliseconds, and of those the slowest."""
    times: list[list[float]] = [[] for _ in calls]
    for number in range(CALLS):
        call = calls[number % len(calls)]
        event = {"hook_event_name": "PreToolUse", "session_id": "gated", "cwd": str(project)}
        payload = json.dumps(event | {"permission_mode": "default", "tool_use_id": f"call-{number}"} | call).encode()
        time.sleep(CALL_GAP_SECONDS)
        start = time.perf_counter()
        output = subprocess.check_output([binary, "hook"], input=payload, env=environment)
        times[number % len(calls)].append((time.perf_counter() - start) * 1000)
        # A hook that had no gates, or gave up on the command, would look very quick.
        decision = json.loads(output)["hookSpecificOutput"]["permissionDecision"] if output else None
        if decision != ("ask" if is_held else None):
            raise BenchError(f"the hook printed {output!r} for {json.dumps(call)[:200]}")
    return max(map(statistics.median, times))


def measure(binary: Path, scratch: Path, runs: int) -> list[Figure]:
    home = scratch / "gates"
    environment, project = supplies.environment(home, home / "claude"), home / "shop"
    file = project / "src/orders/total.rs"
    file.parent.mkdir(parents=True)
    file.write_text(SOURCE * 300)
    gates = add_gates(binary, environment)

    def bash(commands: list[str]) -> list[Json]:
        return [{"tool_name": "Bash", "tool_input": {"command": command}} for command in commands]

    def edits(path: Path) -> list[Json]:
        change = {"old_string": SOURCE * 5, "new_string": SOURCE * 8}
        return [
            {"tool_name": "Edit", "tool_input": {"file_path": str(path)} | change},
            {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": SOURCE * 300}},
        ]

    figures = []
    for name, label, calls, is_held in [
        ("gates_command", f"`andon hook` with {gates} gates, on commands that pass", bash(COMMANDS), False),
        ("gates_edit", "The same, on edits that pass", edits(file), False),
        ("gates_held", "The same, on calls that are held", bash(HELD_COMMANDS) + edits(project / ".env"), True),
    ]:
        supplies.say(name.replace("_", ", "))
        times = [call_time(binary, environment, project, calls, is_held) for _ in range(runs)]
        figures.append(Figure(name, label, "ms", times, TARGET_MS, f"the median of the slowest of {len(calls)}"))
    return figures
