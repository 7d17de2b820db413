"""Runs the first `list` and the first `index` over the corpus, and over one that is ten times as large."""

import json
import shutil
import statistics
from pathlib import Path

import listing
import supplies
from report import Figure
from supplies import BenchError, Corpus

COMMANDS = {
    "first_list": ("First `list`", ["list", "--all", "--json"]),
    "next_list": ("`list` with nothing changed", ["list", "--all", "--json"]),
    "index": ("First `index`", ["index"]),
}


def timings(binary: Path, corpus: Corpus, home: Path) -> dict[str, listing.Timing]:
    environment = supplies.environment(home, corpus.dir)
    # A virtual machine may take back pages that were read only once.
    for _ in range(2):
        listing.timed(corpus.ripgrep(), environment)
    found = {name: listing.timed([binary, *arguments], environment) for name, (_, arguments) in COMMANDS.items()}
    shutil.rmtree(home)
    if wrong := listing.wrong_sessions(json.loads(found["first_list"].output), corpus.truth):
        raise BenchError(f"{wrong} sessions have wrong tokens")
    return found


def measure(binary: Path, corpus: Corpus, scratch: Path, runs: int) -> list[Figure]:
    large, pairs = supplies.corpus(None, times=10), []
    for run in range(1, runs + 1):
        supplies.say(f"scale, run {run} of {runs}")
        pairs.append([timings(binary, each, scratch / "scale") for each in (corpus, large)])

    def ratio(name: str, quantity: str, unit: str, target: float) -> Figure:
        small, big = ([getattr(pair[side][name], quantity) for pair in pairs] for side in (0, 1))
        note = f"from {statistics.median(small):.3g} to {statistics.median(big):.3g} {unit}"
        label = f"{COMMANDS[name][0]}, at ten times the corpus: {quantity}"
        return Figure(
            f"scale_{name}_{quantity}", label, "times", [b / a for a, b in zip(small, big, strict=True)], target, note
        )

    return [
        figure for name in COMMANDS for figure in (ratio(name, "seconds", "s", 12), ratio(name, "megabytes", "MB", 3))
    ]
