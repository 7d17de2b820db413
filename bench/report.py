"""Figures, their targets, and how they are printed."""

import json
import os
import platform
import re
import statistics
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    name: str
    label: str
    unit: str
    runs: list[float]
    target: float | None = None
    note: str = ""
    # For a count of faults, where one bad run must not hide behind a median.
    worst: bool = False

    @property
    def value(self) -> float:
        return max(self.runs) if self.worst else statistics.median(self.runs)

    @property
    def passed(self) -> bool | None:
        return None if self.target is None else self.value <= self.target


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, {memory:.0f} GiB, "
        f"Linux {platform.release()}, load {os.getloadavg()[0]:.1f} at the start, {date.today()}"
    )


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def as_markdown(figures: list[Figure], hardware: str, corpus: str | None) -> str:
    rows = [["Measure", "Result", "Range (runs)", "Target", "Verdict", "Note"], ["---"] * 6]
    for figure in figures:
        spread = f"{number(min(figure.runs))} to {number(max(figure.runs))} ({len(figure.runs)})"
        target = "" if figure.target is None else f"{number(figure.target)} {figure.unit}".strip()
        verdict = {None: "", True: "pass", False: "**miss**"}[figure.passed]
        result = f"{number(figure.value)} {figure.unit}".strip()
        rows.append([figure.label, result, spread, target, verdict, figure.note])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    legend = "Results are medians, except counts of faults, which are the worst run's."
    history = f" Corpus: {corpus}, warm cache." if corpus else ""
    return f"{table}\n\n{legend}{history}\nHardware: {hardware}."


def as_json(figures: list[Figure], hardware: str, corpus: str | None) -> str:
    rows = [asdict(figure) | {"value": figure.value, "passed": figure.passed} for figure in figures]
    return json.dumps({"hardware": hardware, "corpus": corpus, "figures": rows}, indent=2)
