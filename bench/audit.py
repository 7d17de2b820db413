"""Measures exports and searches of a long audit trail."""

import json
import sqlite3
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import supplies
from report import Figure
from serving import rss_megabytes, running_server
from supplies import BenchError, Json

EVENTS = 200_000
GROWTH_TARGET_MB = 10
# A page of the export is far smaller, so this catches an export that is built whole.
COMMAND_TARGET_MB = 50


def rows() -> Iterator[tuple[str, int, str, str, str]]:
    for number in range(EVENTS):
        command = f"cargo test case_{number} " + "--features some-feature " * (400 if number % 50 == 0 else 8)
        call = json.dumps({"tool": "Bash", "input": {"command": command}})
        yield f"ask/{number}", 1_778_000_000_000 + number * 30_000, f"card_{number // 100:027}", command[:200], call


def fill(binary: Path, environment: dict[str, str]) -> None:
    subprocess.run([binary, "audit"], env=environment, stdout=subprocess.DEVNULL, check=True)
    with closing(sqlite3.connect(Path(environment["ANDON_HOME"]) / "andon.db")) as store, store:
        store.executemany(
            "INSERT INTO audit (id, at, card_id, summary, input, kind, actor, origin, card_title)"
            " VALUES (?, ?, ?, ?, ?, 'ask', 'Claude', 'hook', 'Make the tests pass')",
            rows(),
        )


def check_lines(lines: int, around_events: int) -> None:
    if lines - around_events != EVENTS:
        raise BenchError(f"an export had {lines - around_events} of {EVENTS} events")


def export_by_command(binary: Path, environment: dict[str, str], scratch: Path) -> tuple[float, float]:
    """Seconds, and the most memory in MB."""
    usage = scratch / "audit-usage"
    command: list[str | Path] = [supplies.program("time"), "-f", "%e %M", "-o", usage, binary, "audit", "--csv"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as export:
        check_lines(sum(1 for _ in export.stdout or ()), 1)
    seconds, kibibytes = usage.read_text().split()
    return float(seconds), int(kibibytes) * 1024 / 1e6


def fetch(address: Json, path: str) -> Iterator[bytes]:
    request = urllib.request.Request(address["url"] + path, headers={"Authorization": f"Bearer {address['token']}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        yield from response


def search_time(address: Json, query: str, expected: int) -> float:
    start = time.perf_counter()
    if len(json.loads(b"".join(fetch(address, f"/api/audit?{query}")))["events"]) != expected:
        raise BenchError(f"the search for {query} did not find {expected} events")
    return (time.perf_counter() - start) * 1000


def measure(binary: Path, scratch: Path, runs: int) -> list[Figure]:
    environment = supplies.environment(scratch / "audit", scratch / "audit/claude")
    fill(binary, environment)
    measured = []
    for run in range(1, runs + 1):
        supplies.say(f"audit, run {run} of {runs}")
        seconds, memory = export_by_command(binary, environment, scratch)
        with running_server(binary, environment) as (pid, address):
            newest, oldest = search_time(address, "", 100), search_time(address, "text=CASE_0", 1)
            before = most = rss_megabytes(pid)
            lines = 0
            for lines, _ in enumerate(fetch(address, "/api/audit/export?format=json"), 1):
                most = max(most, rss_megabytes(pid)) if lines % 500 == 0 else most
            check_lines(lines, 2)
        measured.append((seconds, memory, most - before, newest, oldest))
    times, memories, growths, pages, searches = map(list, zip(*measured, strict=True))
    return [
        Figure("audit_export", f"`andon audit --csv` with {EVENTS:,} events", "s", times),
        Figure("audit_export_rss", "The same, most memory", "MB", memories, COMMAND_TARGET_MB),
        Figure("audit_growth", "The server's growth while it exports them as JSON", "MB", growths, GROWTH_TARGET_MB),
        Figure("audit_page", "The trail's first page", "ms", pages),
        Figure("audit_search", "A search for a word that only the oldest event has", "ms", searches),
    ]
