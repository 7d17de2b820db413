"""Measures the search index and searches over HTTP, beside ripgrep and claude-session-search."""

import http.client
import json
import shutil
import socket
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import serving
import supplies
from listing import Timing, timed
from report import Figure
from sessions import Session
from supplies import BenchError, Corpus

# Each is in most sessions of the corpus, and several start other words too.
COMMON_WORDS = ("the", "test", "error", "file", "function", "return", "value")
PREFIXES = ("err", "con", "dead", "migr", "ses")
PHRASES = ('"to the"', '"in the"', '"of the"', '"it is"', '"the test"')
ROUNDS = 10
WRITES = 8
WRITE_GAP_SECONDS = 0.2
LIMIT_SECONDS = 600
PEER = f"claude-session-search {supplies.SESSION_SEARCH_VERSION}"

Samples = dict[str, list[float]]


class Api:
    """Keeps its connection open where the server allows that, as a browser does."""

    def __init__(self, url: str, token: str = "") -> None:
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=LIMIT_SECONDS)
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def close(self) -> None:
        self._connection.close()

    def timed(self, path: str) -> tuple[float, Any]:
        """Milliseconds until the last byte, and the answer."""
        started = time.perf_counter()
        self._connection.request("GET", path, headers=self._headers)
        response = self._connection.getresponse()
        body = response.read()
        milliseconds = (time.perf_counter() - started) * 1000
        if response.status != 200:
            raise BenchError(f"{path} gave {response.status}: {body.decode(errors='replace')}")
        return milliseconds, json.loads(body)

    def get(self, path: str) -> Any:
        return self.timed(path)[1]


def address(query: str) -> str:
    return f"/api/search?limit=20&q={quote(query)}"


def until(what: str, holds: Callable[[], object], pause: float = 0.005) -> float:
    """Seconds until it held."""
    started = time.perf_counter()
    while not holds():
        if time.perf_counter() - started > LIMIT_SECONDS:
            raise BenchError(f"gave up waiting until {what}")
        time.sleep(pause)
    return time.perf_counter() - started


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def latencies(api: Api, queries: tuple[str, ...], has_snippets: Callable[[Any], bool]) -> list[float]:
    """Each query's median. They take turns, so that none follows itself."""
    times: Samples = defaultdict(list)
    for query in queries * ROUNDS:
        milliseconds, answer = api.timed(address(query))
        if not has_snippets(answer):
            raise BenchError(f"{query} found nothing to show, so its time means nothing")
        times[query].append(milliseconds)
    return [statistics.median(values) for values in times.values()]


def is_quiet(pid: int) -> bool:
    used = serving.cpu_seconds(pid)
    time.sleep(3)
    return serving.cpu_seconds(pid) - used < 0.05


class Served:
    """A server on its first start, with one live session."""

    def __init__(self, api: Api, pid: int, home: Path, session: Session) -> None:
        self._api, self._pid, self._home, self._session = api, pid, home, session

    def while_indexing(self) -> dict[str, float]:
        api, session = self._api, self._session
        until("the scan ends", lambda: all(s["state"] != "scanning" for s in api.get("/api/status")["sources"]), 0.05)
        delays: list[float] = []
        while not delays or not api.get("/api/index")["ready"]:
            session.write()
            delays.append(until("the card changes", self._shows_last_write, 0.002) * 1000)
            time.sleep(WRITE_GAP_SECONDS)
        return {"board": serving.percentile(delays, 0.95)}

    def searches(self, corpus: Corpus) -> dict[str, float]:
        def times(queries: tuple[str, ...]) -> list[float]:
            return latencies(self._api, queries, lambda found: bool(found) and all(r["snippets"] for r in found))

        early = times(COMMON_WORDS)
        until("the server is idle", lambda: is_quiet(self._pid))
        needles, common = corpus.truth["needles"], times(COMMON_WORDS)
        firsts = [[r["session_id"] for r in self._api.get(address(needle["word"]))[:1]] for needle in needles]
        return {
            "rare": statistics.median(times(tuple(needle["word"] for needle in needles))),
            "common": statistics.median(common),
            "slowest": max(common),
            "early": statistics.median(early),
            "prefix": statistics.median(times(PREFIXES)),
            "phrase": statistics.median(times(PHRASES)),
            "missed": sum(first != [needle["session"]] for first, needle in zip(firsts, needles, strict=True)),
        }

    def writes(self) -> dict[str, float]:
        """The slowest of several, since a writer that works in batches is quick for some."""
        delays = [self._follow_write() for _ in range(WRITES)]
        return {"findable": max(found for found, _ in delays), "kept": max(kept for _, kept in delays)}

    def idle(self, seconds: int) -> dict[str, float]:
        time.sleep(seconds)
        return {"idle": serving.rss_megabytes(self._pid)}

    def _follow_write(self) -> tuple[float, float]:
        change = self._session.write()
        query = address(f'"step-{change.step}"')
        waits = {
            "findable": lambda: any(r["session_id"] == self._session.id for r in self._api.get(query)),
            "kept": self._is_kept,
        }
        seconds: dict[str, float] = {}

        def both_hold() -> bool:
            seconds.update({name: time.time() - change.at for name in waits.keys() - seconds.keys() if waits[name]()})
            return len(seconds) == len(waits)

        until("a new message is findable and kept", both_hold, 0.02)
        return seconds["findable"], seconds["kept"]

    def _shows_last_write(self) -> bool:
        detail = self._api.get(f"/api/cards/{self._session.id}")["detail"] or ""
        return detail.rstrip(".").endswith(f"step-{self._session.step}")

    def _is_kept(self) -> bool:
        """A copy ends in a seal, which holds the length of the transcript that is safe on the disk."""
        copy = self._home / f"history/local/{self._session.id}.jsonl.zst"
        return copy.exists() and self._session.size().to_bytes(8, "little") in copy.read_bytes()[-200:]


def measure_server(binary: Path, corpus: Corpus, scratch: Path, runs: int, idle_seconds: int) -> list[Figure]:
    config_dir = scratch / "search-claude"
    shutil.copytree(corpus.dir, config_dir, copy_function=serving.link_or_copy)
    samples: Samples = defaultdict(list)
    for run in range(1, runs + 1):
        supplies.say(f"search, server, run {run} of {runs}")
        environment = supplies.environment(scratch / f"search-server-{run}", config_dir)
        with (
            closing(Session(config_dir, "Live")) as session,
            serving.running_server(binary, environment) as (pid, server),
            closing(Api(server["url"], server["token"])) as api,
        ):
            served = Served(api, pid, Path(environment["ANDON_HOME"]), session)
            found = served.while_indexing() | served.searches(corpus) | served.writes() | served.idle(idle_seconds)
        for name, value in found.items():
            samples[name].append(value)
        shutil.rmtree(environment["HOME"])

    def figure(name: str, label: str, unit: str, target: float | None = None, note: str = "") -> Figure:
        return Figure(f"search_{name}", label, unit, samples[name], target, note, worst=name == "missed")

    needles = len(corpus.truth["needles"])
    return [
        figure("rare", "Search over HTTP with snippets, a rare word", "ms", 3, f"median of {needles} words"),
        figure("common", "The same, a common word", "ms", 12, f"median of {len(COMMON_WORDS)} words, 20 results"),
        figure("slowest", "The same, the slowest common word", "ms"),
        figure("early", "The same, a common word right after the first index", "ms"),
        figure("prefix", "The same, the start of a word", "ms"),
        figure("phrase", "The same, a phrase of common words", "ms"),
        figure("missed", "Needles that are not the first result", "", 0, f"of {needles}"),
        figure("findable", "From a write until it is findable", "s", 2, f"the slowest of {WRITES}"),
        figure("kept", "From a write until it is kept", "s", 5, f"the slowest of {WRITES}"),
        figure("board", "From a write to its card in the API during the first index, p95", "ms", 100),
        figure("idle", "Server after indexing and searching, RSS", "MB", 50, f"after {idle_seconds} s idle"),
    ]


@contextmanager
def peer_server(peer: Path, environment: dict[str, str]) -> Iterator[Api]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command: list[str | Path] = [peer, "--no-open", "--port", str(port)]
    with subprocess.Popen(command, env=environment | {"PYTHONUNBUFFERED": "1"}, stdout=subprocess.PIPE) as server:
        try:
            if not server.stdout or b"running" not in server.stdout.readline():
                raise BenchError(f"{PEER} did not start")
            # It looks for changes as it starts.
            until(f"{PEER} is idle", lambda: is_quiet(server.pid))
            with closing(Api(f"http://127.0.0.1:{port}")) as api:
                yield api
        finally:
            server.terminate()


def measure_peer(corpus: Corpus, scratch: Path, r: float) -> list[Figure]:
    try:
        peer = supplies.session_search()
    except BenchError as error:
        supplies.say(f"leaving out {PEER}: {error}")
        return []
    supplies.say(f"search, {PEER}")
    home = scratch / "search-peer"
    environment = supplies.environment(home, corpus.dir)
    (home / ".claude").symlink_to(corpus.dir)
    first, needles = timed([peer, "--reindex"], environment), corpus.truth["needles"]
    with peer_server(peer, environment) as api:
        firsts = {n["word"]: [row["session_id"] for row in api.get(address(n["word"]))["results"][:1]] for n in needles}
        hits = tuple(needle["word"] for needle in needles if firsts[needle["word"]] == [needle["session"]])
        rare, common = (latencies(api, words, lambda found: bool(found["results"])) for words in (hits, COMMON_WORDS))
    share = 100 * size(home / ".cc-search") / size(corpus.dir / "projects")
    return [
        Figure("peer_time", f"{PEER}, first index", "R", [first.seconds / r], note=f"{first.seconds:.1f} s"),
        Figure("peer_rss", "claude-session-search, peak RSS", "MB", [first.megabytes]),
        Figure("peer_size", "claude-session-search, index as a share of the corpus", "%", [share]),
        Figure("peer_rare", "claude-session-search, a rare word", "ms", [statistics.median(rare)]),
        Figure("peer_common", "claude-session-search, a common word", "ms", [statistics.median(common)]),
        Figure("peer_missed", "claude-session-search, needles that are not first", "", [len(needles) - len(hits)]),
    ]


def measure(binary: Path, corpus: Corpus, scratch: Path, runs: int, idle_seconds: int) -> list[Figure]:
    scans: list[Timing] = []
    firsts: list[Timing] = []
    sizes: list[int] = []
    for run in range(1, runs + 1):
        supplies.say(f"search, first index, run {run} of {runs}")
        environment = supplies.environment(scratch / f"search-index-{run}", corpus.dir)
        # The first only warms the page cache.
        scans += [timed(corpus.ripgrep(), environment) for _ in range(4)][1:]
        firsts.append(timed([binary, "index", "--json"], environment))
        if json.loads(firsts[-1].output)["sessions"] != len(corpus.truth["sessions"]):
            raise BenchError("the index does not cover every session, so its time means nothing")
        sizes.append(size(Path(environment["ANDON_HOME"]) / "cache/search"))
        shutil.rmtree(environment["HOME"])

    r, whole = statistics.median(scan.seconds for scan in scans), size(corpus.dir / "projects")
    took = f"{statistics.median(first.seconds for first in firsts):.1f} s, the board's first scan included"
    shares, takes = [100 * part / whole for part in sizes], f"{statistics.median(sizes) / 1e6:.0f} MB"
    return [
        Figure("search_r", "R, beside `index`", "ms", [scan.seconds * 1000 for scan in scans]),
        Figure("index_time", "First `index`", "R", [first.seconds / r for first in firsts], 55, took),
        Figure("index_rss", "First `index`, peak RSS", "MB", [first.megabytes for first in firsts], 200),
        Figure("index_size", "The index as a share of the corpus", "%", shares, 8, takes),
        *measure_server(binary, corpus, scratch, runs, idle_seconds),
        *measure_peer(corpus, scratch, r),
    ]
