"""Measures `andon hook`, from its start to its exit, as Claude Code waits for it."""

import json
import statistics
import subprocess
import time
from contextlib import closing
from pathlib import Path

import supplies
from report import Figure
from serving import running_server
from sessions import PROJECT, Session
from supplies import BenchError

CALLS = 200
CALL_GAP_SECONDS = 0.01
TARGET_MS = 5


def call_time(command: list[str | Path], environment: dict[str, str], session: str, run: str) -> float:
    """The median of many calls, in milliseconds. The last one's tool runs `make RUN-last`."""
    times = []
    for call in [*range(CALLS - 1), "last"]:
        event = {"hook_event_name": "PreToolUse", "session_id": session, "cwd": PROJECT, "permission_mode": "default"}
        tool = {"tool_name": "Bash", "tool_use_id": f"{run}-{call}", "tool_input": {"command": f"make {run}-{call}"}}
        payload = json.dumps(event | tool).encode()
        time.sleep(CALL_GAP_SECONDS)
        start = time.perf_counter()
        subprocess.run(command, input=payload, env=environment, check=True)
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


def check_arrival(binary: Path, environment: dict[str, str], session: str, run: str) -> None:
    """A hook that dropped its event would look very quick."""
    for _ in range(50):
        card = json.loads(subprocess.check_output([binary, "show", session, "--json"], env=environment))
        if f"make {run}-last" in (card["detail"] or ""):
            return
        time.sleep(0.1)
    raise BenchError(f"the last hook's tool never showed on its card, which says {card['detail']!r}")


def measure(binary: Path, scratch: Path, runs: int) -> list[Figure]:
    up: list[float] = []
    down: list[float] = []
    floor: list[float] = []
    for run in range(1, runs + 1):
        supplies.say(f"hook, run {run} of {runs}")
        home = scratch / f"hook-{run}"
        environment = supplies.environment(home, home / "claude")
        (home / "claude/projects").mkdir(parents=True)
        with closing(Session(home / "claude", "Hooks")) as session:
            session.write()
            floor.append(call_time([supplies.program("true")], environment, session.id, "floor"))
            down.append(call_time([binary, "hook"], environment, session.id, "down"))
            with running_server(binary, environment):
                check_arrival(binary, environment, session.id, "down")
                up.append(call_time([binary, "hook"], environment, session.id, "up"))
                check_arrival(binary, environment, session.id, "up")
    return [
        Figure("hook_up", "`andon hook` with the server up, median", "ms", up, TARGET_MS, f"{CALLS} calls a run"),
        Figure("hook_down", "The same with the server down", "ms", down, TARGET_MS),
        Figure("hook_floor", "`true`, started in the same way", "ms", floor),
    ]
