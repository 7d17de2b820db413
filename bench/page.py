"""Measures how soon Chromium, with an empty cache, paints the first card of a board that has a large archive."""

import json
import subprocess
from datetime import timedelta
from pathlib import Path

import supplies
from report import Figure
from serving import running_server
from sessions import write_finished_jobs
from supplies import BenchError

SHOWN, ARCHIVED = 300, 20_000
TARGET_MS = 500


def measure(binary: Path, scratch: Path, runs: int) -> list[Figure]:
    supplies.say(f"the page, with {SHOWN} cards and {ARCHIVED} in the archive")
    home = scratch / "page"
    environment = supplies.environment(home, home / "claude")
    (home / "claude/projects").mkdir(parents=True)
    write_finished_jobs(home / "claude", range(SHOWN))
    write_finished_jobs(home / "claude", range(SHOWN, SHOWN + ARCHIVED), timedelta(days=30))
    node: list[str | Path] = [supplies.program("node"), supplies.browser_script(scratch, "painter"), str(runs)]
    with running_server(binary, environment) as (_, address):
        # `list` waits for the server's scan.
        listed = [
            subprocess.check_output([binary, "list", "--json", *all_], env=environment) for all_ in ([], ["--all"])
        ]
        if [len(json.loads(cards)) for cards in listed] != [SHOWN, SHOWN + ARCHIVED]:
            raise BenchError(f"the server does not show {SHOWN} cards and {ARCHIVED} in the archive")
        subprocess.check_output([binary, "index"], env=environment)
        times = json.loads(subprocess.check_output(node, input=json.dumps(address), text=True))
    return [Figure("page_paint", "The page, until its first card is painted", "ms", times, TARGET_MS)]
