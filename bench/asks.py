"""Measures an ask's way from its hook to Chromium, and the answer's way back to the hook's output."""

import json
import select
import subprocess
import time
from contextlib import ExitStack, closing
from pathlib import Path

import supplies
from report import Figure
from serving import percentile, running_server
from sessions import PROJECT, Session
from supplies import BenchError

ASKS = 20
SESSIONS = 12
TARGET_MS = 100
ANSWER_LIMIT_SECONDS = 60
# Lets the last answer's card come to rest, and the browser begin to wait.
ASK_GAP_SECONDS = 0.5


def tell(browser: subprocess.Popen[str], line: str, reply: str) -> None:
    print(line, file=browser.stdin, flush=True)
    if not browser.stdout or browser.stdout.readline() != f"{reply}\n":
        raise BenchError("the browser failed")


def one_ask(
    binary: Path, environment: dict[str, str], browser: subprocess.Popen[str], session: Session
) -> tuple[float, float, float]:
    """Milliseconds to the DOM, to the end of the next frame, and from the click to the hook's output."""
    command = f"make step-{session.write().step}"
    event = {"hook_event_name": "PermissionRequest", "session_id": session.id, "cwd": PROJECT}
    call = {"permission_mode": "default", "tool_name": "Bash", "tool_input": {"command": command}}
    tell(browser, command, "watching")
    time.sleep(ASK_GAP_SECONDS)
    asked = time.time() * 1000
    with subprocess.Popen([binary, "hook"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as hook:
        assert hook.stdin and hook.stdout and browser.stdout
        hook.stdin.write(json.dumps(event | call).encode())
        hook.stdin.close()
        if not select.select([hook.stdout], [], [], ANSWER_LIMIT_SECONDS)[0]:
            hook.kill()
        # Claude Code goes on only when the output ends.
        output, answered = hook.stdout.read(), time.time() * 1000
    if not output or json.loads(output)["hookSpecificOutput"]["decision"]["behavior"] != "allow":
        raise BenchError(f"the hook did not allow the call: it printed {output!r}")
    moments = json.loads(browser.stdout.readline())
    return moments["inDom"] - asked, moments["painted"] - asked, answered - moments["clicked"]


def one_run(binary: Path, home: Path, approver: Path) -> list[tuple[float, float, float]]:
    environment = supplies.environment(home, home / "claude")
    (home / "claude/projects").mkdir(parents=True)
    with ExitStack() as stack:
        sessions = [stack.enter_context(closing(Session(home / "claude", f"Asks {n}"))) for n in range(SESSIONS)]
        _, address = stack.enter_context(running_server(binary, environment))
        node: list[str | Path] = [supplies.program("node"), approver]
        browser = stack.enter_context(subprocess.Popen(node, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        tell(browser, json.dumps(address), "ready")
        delays = []
        for number in range(ASKS):
            session = sessions[number % SESSIONS]
            delays.append(one_ask(binary, environment, browser, session))
        return delays


def measure(binary: Path, scratch: Path, runs: int) -> list[Figure]:
    approver = supplies.browser_script(scratch, "approver")
    measured = []
    for run in range(1, runs + 1):
        supplies.say(f"asks, run {run} of {runs}")
        measured.append(one_run(binary, scratch / f"asks-{run}", approver))

    def figure(name: str, label: str, column: int, share: float, target: float | None = None) -> Figure:
        values = [percentile([delays[column] for delays in run], share) for run in measured]
        return Figure(name, label, "ms", values, target, f"{ASKS} asks a run" if target else "")

    return [
        figure("ask_p95", "From a hook's start until the page's DOM has its ask, p95", 0, 0.95, TARGET_MS),
        figure("ask_p50", "The same, median", 0, 0.5),
        figure("ask_painted_p95", "From a hook's start to the end of the next frame, p95", 1, 0.95),
        figure("answer_p95", "From a click on Allow to the end of the hook's output, p95", 2, 0.95, TARGET_MS),
        figure("answer_p50", "The same, median", 2, 0.5),
    ]
