"""Times `andon list` beside ripgrep and ccusage, and checks its tokens against the corpus's truth and ccusage's."""

import json
import statistics
import subprocess
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import supplies
from report import Figure
from supplies import BenchError, Corpus, Json

TOKEN_NAMES = {
    "input": "input_tokens",
    "output": "output_tokens",
    "cache_write": "cache_creation_input_tokens",
    "cache_read": "cache_read_input_tokens",
}
CCUSAGE_NAMES = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_write": "cacheCreationTokens",
    "cache_read": "cacheReadTokens",
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    output: bytes


def timed(command: list[str | Path], environment: dict[str, str]) -> Timing:
    home = Path(environment["HOME"])
    # GNU time, because a direct child's peak RSS would start from this interpreter's.
    wrapped = [supplies.program("time"), "--format=%M", f"--output={home / 'rss'}", *command]
    with (home / "output").open("wb") as output:
        started = time.perf_counter()
        done = subprocess.run(wrapped, env=environment, cwd=home, stdout=output, stderr=subprocess.PIPE, check=False)
        seconds = time.perf_counter() - started
    if done.returncode:
        raise BenchError(f"{command[0]} exited with {done.returncode}:\n{done.stderr.decode(errors='replace')}")
    return Timing(seconds, int((home / "rss").read_text()) * 1024 / 1e6, (home / "output").read_bytes())


def wrong_sessions(cards: list[Json], truth: Json) -> int:
    """Counts sessions that are missing, invented, on two cards, or whose tokens differ."""
    shown: dict[str, list[Json]] = defaultdict(list)
    for card in cards:
        for session_id in card["session_ids"]:
            shown[session_id].append({name: card["tokens"][name] for name in TOKEN_NAMES})
    expected = {
        s["id"]: [{ours: s["tokens"][theirs] + s["subagent_tokens"][theirs] for ours, theirs in TOKEN_NAMES.items()}]
        for s in truth["sessions"]
    }
    return sum(shown.get(session_id) != expected.get(session_id) for session_id in shown.keys() | expected.keys())


def against_ccusage(usage: Json, theirs: Json) -> list[Figure]:
    """Compares the totals of `andon usage` with ccusage's, each kind of token by itself."""
    tokens, usd = usage["total"]["tokens"], usage["total"]["cost"]["usd"] or 0
    apart = sum(abs(tokens[ours] - theirs[name]) for ours, name in CCUSAGE_NAMES.items())
    cents = round(abs(usd - theirs["totalCost"]) * 100)
    all_tokens, all_dollars = f"of {sum(tokens.values()):,}", f"of ${usd:,.2f}"
    return [
        Figure("ccusage_tokens", "Tokens that differ from ccusage's", "", [float(apart)], 0, all_tokens, worst=True),
        Figure("ccusage_cost", "Cost that differs from ccusage's", "cents", [float(cents)], 0, all_dollars, worst=True),
    ]


def measure(binary: Path, corpus: Corpus, scratch: Path, runs: int) -> list[Figure]:
    commands: dict[str, list[str | Path]] = {
        "ripgrep": corpus.ripgrep(),
        "first": [binary, "list", "--all", "--json"],
        "again": [binary, "list", "--all", "--json"],
        "usage": [binary, "usage", "--json"],
        "ccusage": [supplies.ccusage(), "claude", "session", "--json", "--offline"],
    }
    timings: dict[str, list[Timing]] = defaultdict(list)
    # Taking turns spreads any drift over all the tools. Round 0 only warms the page cache.
    for run in range(runs + 1):
        supplies.say(f"list, run {run} of {runs}" if run else "list, warming up")
        environment = supplies.environment(scratch / f"list-{run}", corpus.dir)
        for name, command in commands.items():
            timing = timed(command, environment)
            if run:
                timings[name].append(timing)
    if not all(json.loads(timing.output)["totals"]["totalTokens"] for timing in timings["ccusage"]):
        raise BenchError("ccusage found no tokens, so its time means nothing")

    r = statistics.median(timing.seconds for timing in timings["ripgrep"])

    def duration(name: str, label: str, target: float | None = None) -> Figure:
        seconds = [timing.seconds for timing in timings[name]]
        note = f"{statistics.median(seconds) * 1000:.0f} ms"
        return Figure(f"{name}_time", label, "R", [value / r for value in seconds], target, note)

    def memory(name: str, label: str, target: float | None = None) -> Figure:
        return Figure(f"{name}_rss", label, "MB", [timing.megabytes for timing in timings[name]], target)

    wrong = [wrong_sessions(json.loads(t.output), corpus.truth) for t in timings["first"] + timings["again"]]
    return [
        Figure("r", "R: `rg -lF` for a rare word", "ms", [timing.seconds * 1000 for timing in timings["ripgrep"]]),
        duration("ccusage", f"ccusage {supplies.CCUSAGE_VERSION}, tokens only"),
        memory("ccusage", "ccusage, peak RSS"),
        duration("first", "First `list --all --json`", 6),
        memory("first", "First `list`, peak RSS", 100),
        duration("again", "`list` with nothing changed", 1),
        memory("again", "`list` with nothing changed, peak RSS"),
        Figure("wrong_tokens", "Sessions with wrong tokens", "", list(map(float, wrong)), 0, worst=True),
        duration("usage", "`usage --json` with nothing changed"),
        *against_ccusage(json.loads(timings["usage"][0].output), json.loads(timings["ccusage"][0].output)["totals"]),
    ]
