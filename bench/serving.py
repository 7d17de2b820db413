"""Measures `andon serve` with Chromium on its page, over the corpus and 50 live sessions."""

import heapq
import json
import math
import os
import random
import re
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import supplies
from report import Figure
from sessions import Change, Session, process_stat
from supplies import BenchError, Corpus, Json

SESSIONS = 50
# The page draws only the cards in view, so the timed ones are pinned, which keeps them there.
TIMED_SESSIONS = 6
WRITE_GAP_SECONDS = (0.5, 1.5)
SETTLE_SECONDS = 5
START_LIMIT_SECONDS = 60


@dataclass(frozen=True)
class Scene:
    server_pid: int
    sessions: list[Session]
    # By session id, for the timed sessions.
    card_ids: dict[str, str]
    browser: subprocess.Popen[str]

    def sightings(self) -> dict[str, list[Json]]:
        """Closes the browser, and returns each state that it drew of the timed cards, by session id."""
        time.sleep(SETTLE_SECONDS)
        output, _ = self.browser.communicate()
        if self.browser.returncode:
            raise BenchError("the browser failed")
        seen = json.loads(output)
        return {session: [s for s in seen if s["card"] == card] for session, card in self.card_ids.items()}


def link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


class Stage:
    """A config directory that shares the corpus's files, so that live sessions can write beside them."""

    def __init__(self, binary: Path, corpus: Corpus, scratch: Path) -> None:
        self._binary, self._scratch, self._config_dir = binary, scratch, scratch / "claude"
        self._observer = supplies.browser_script(scratch, "observer")
        shutil.copytree(corpus.dir, self._config_dir, copy_function=link_or_copy)

    @contextmanager
    def scene(self, name: str) -> Iterator[Scene]:
        """A new server, after its first scan, with the page open and every session idle."""
        environment = supplies.environment(self._scratch / name, self._config_dir)

        def andon(*arguments: str) -> bytes:
            return subprocess.check_output([self._binary, *arguments], env=environment)

        with ExitStack() as stack:
            sessions = [stack.enter_context(closing(Session(self._config_dir, f"Live {n}"))) for n in range(SESSIONS)]
            server_pid, address = stack.enter_context(running_server(self._binary, environment))

            # `list` waits for the server's scan.
            cards = {session: card for card in json.loads(andon("list", "--json")) for session in card["session_ids"]}
            if not all(cards.get(session.id, {}).get("reason") == "your_turn" for session in sessions):
                raise BenchError("the server does not show every live session as waiting for a prompt")
            card_ids = {session.id: cards[session.id]["id"] for session in sessions[:TIMED_SESSIONS]}
            for card_id in card_ids.values():
                andon("pin", card_id)
            # The first index and the first copies are work that a server does only once.
            andon("index")
            andon("history", "--sync")

            node: list[str | Path] = [supplies.program("node"), self._observer]
            browser = stack.enter_context(
                subprocess.Popen(node, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            )
            print(json.dumps(address | {"cards": list(card_ids.values())}), file=browser.stdin, flush=True)
            if not browser.stdout or browser.stdout.readline() != "ready\n":
                raise BenchError("the browser did not show the board")
            time.sleep(SETTLE_SECONDS)
            yield Scene(server_pid, sessions, card_ids, browser)


@contextmanager
def running_server(binary: Path, environment: dict[str, str]) -> Iterator[tuple[int, Json]]:
    """Its process id, and its server.json."""
    serve: list[str | Path] = [binary, "serve", "--port", "0", "--no-open"]
    with subprocess.Popen(serve, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            yield server.pid, read_address(server, Path(environment["ANDON_HOME"]) / "server.json")
        finally:
            server.terminate()


def read_address(server: subprocess.Popen[bytes], path: Path) -> Json:
    deadline = time.monotonic() + START_LIMIT_SECONDS
    while not path.exists():
        if server.poll() is not None or time.monotonic() > deadline:
            raise BenchError("andon serve did not start")
        time.sleep(0.02)
    address: Json = json.loads(path.read_bytes())
    return address


def keep_writing(sessions: list[Session], seconds: int, seed: int) -> dict[str, list[Change]]:
    dice, start = random.Random(seed), time.monotonic()
    changes: dict[str, list[Change]] = defaultdict(list)
    # Staggered over a turn's length, so that the sessions do not all move at once.
    due = sorted((dice.uniform(0, 5), index) for index in range(len(sessions)))
    while due[0][0] < seconds:
        at, index = due[0]
        time.sleep(max(0, start + at - time.monotonic()))
        changes[sessions[index].id].append(sessions[index].write())
        heapq.heapreplace(due, (at + dice.uniform(*WRITE_GAP_SECONDS), index))
    return changes


def delay(change: Change, sightings: list[Json], moment: str) -> float:
    """Milliseconds until the card showed this change or a later one. Infinite if it never did."""
    for sighting in sightings:
        shown = re.search(r"step-(\d+)", sighting["text"])
        step = int(shown[1]) if shown else -1
        if step > change.step or (step == change.step and sighting["column"] == change.column):
            return float(sighting[moment] - change.at * 1000)
    return math.inf


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


def measure_live(stage: Stage, runs: int, seconds: int) -> list[Figure]:
    in_dom: list[list[float]] = []
    moves: list[list[float]] = []
    painted: list[list[float]] = []
    writes = 0
    for run in range(1, runs + 1):
        supplies.say(f"live, run {run} of {runs}")
        with stage.scene(f"live-{run}") as scene:
            changes = keep_writing(scene.sessions, seconds, seed=run)
            timed = [(change, seen) for session, seen in scene.sightings().items() for change in changes[session]]
        writes += sum(map(len, changes.values()))
        in_dom.append([delay(change, seen, "inDom") for change, seen in timed])
        moves.append([delay(change, seen, "inDom") for change, seen in timed if change.moves])
        painted.append([delay(change, seen, "painted") for change, seen in timed])
        if not timed or math.inf in in_dom[-1]:
            raise BenchError(f"the page never showed {in_dom[-1].count(math.inf)} of {len(timed)} timed changes")

    def figure(name: str, label: str, delays: list[list[float]], share: float, target: float | None = None) -> Figure:
        note = f"{sum(map(len, delays))} timed, of {writes / runs / seconds:.0f} writes a second"
        return Figure(name, label, "ms", [percentile(run, share) for run in delays], target, note if target else "")

    return [
        figure("live_p95", f"From a write to the page's DOM, {SESSIONS} sessions writing, p95", in_dom, 0.95, 100),
        figure("live_p50", "The same, median", in_dom, 0.5),
        figure("live_moves_p95", "The same, column moves only, p95", moves, 0.95),
        figure("live_painted_p95", "From a write to the end of the next frame, p95", painted, 0.95),
    ]


def cpu_seconds(pid: int) -> float:
    """User and system time, with that of finished children such as git and tmux."""
    stat = process_stat(pid)
    return sum(int(stat[field]) for field in (14, 15, 16, 17)) / os.sysconf("SC_CLK_TCK")


def rss_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure_idle(stage: Stage, runs: int, seconds: int) -> list[Figure]:
    cpu: list[float] = []
    rss: list[float] = []
    for run in range(1, runs + 1):
        supplies.say(f"idle, run {run} of {runs}")
        with stage.scene(f"idle-{run}") as scene:
            started, used = time.monotonic(), cpu_seconds(scene.server_pid)
            time.sleep(seconds)
            cpu.append(100 * (cpu_seconds(scene.server_pid) - used) / (time.monotonic() - started))
            rss.append(rss_megabytes(scene.server_pid))
            # A server that had stopped watching, or lost its page, would look very thrifty.
            session = scene.sessions[0]
            if delay(session.write(), scene.sightings()[session.id], "inDom") == math.inf:
                raise BenchError("the page no longer followed the files after the idle time")
    return [
        Figure("idle_cpu", "Idle server, share of a core", "%", cpu, 0.2, f"over {seconds} s"),
        Figure("idle_rss", "Idle server, RSS", "MB", rss, 50, "the process that made the first scan"),
    ]
