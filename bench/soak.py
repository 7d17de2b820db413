"""Keeps 50 sessions writing for a long time, and sees whether the server grows."""

import statistics
from pathlib import Path

import serving
import supplies
from report import Figure
from supplies import BenchError

SLICE_SECONDS = 10


def children(pid: int) -> int:
    """Those that have ended and were never waited for count too."""
    count = 0
    for thread in Path(f"/proc/{pid}/task").iterdir():
        try:
            count += len((thread / "children").read_text().split())
        except (FileNotFoundError, ProcessLookupError):
            continue
    return count


def measure(stage: serving.Stage, minutes: int) -> list[Figure]:
    supplies.say(f"soak, for {minutes} minutes")
    samples: list[tuple[float, int, int, int]] = []
    writes = 0
    with stage.scene("soak") as scene:
        pid = scene.server_pid
        for number in range(minutes * 60 // SLICE_SECONDS):
            writes += sum(map(len, serving.keep_writing(scene.sessions, SLICE_SECONDS, seed=number).values()))
            descriptors, threads = (len(list(Path(f"/proc/{pid}/{name}").iterdir())) for name in ("fd", "task"))
            samples.append((serving.rss_megabytes(pid), descriptors, threads, children(pid)))
        session = scene.sessions[0]
        if serving.delay(session.write(), scene.sightings()[session.id], "inDom") == float("inf"):
            raise BenchError("the page no longer followed the files after the soak")

    def growth(column: int, name: str, unit: str, target: float) -> Figure:
        """From the second sixth, since the first fills the buffers, to the last."""
        values, sixth = [sample[column] for sample in samples], len(samples) // 6
        early, late = statistics.median(values[sixth : 2 * sixth]), statistics.median(values[-sixth:])
        note = f"from {early:.1f} to {late:.1f}, at most {max(values):.1f}; {writes:,} writes"
        return Figure(f"soak_{name}", f"Growth of the server's {name} in a soak", unit, [late - early], target, note)

    return [
        growth(0, "memory", "MB", 5),
        growth(1, "descriptors", "", 2),
        growth(2, "threads", "", 2),
        growth(3, "children", "", 0),
    ]
