"""Measures what following pull requests costs, with the real gh against the mock in tests/github."""

import json
import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import supplies
from report import Figure
from serving import running_server
from sessions import Session
from supplies import BenchError, Json

MOCK = supplies.ROOT / "tests/github"
REPOSITORIES = [f"example/service-{number}" for number in range(1, 6)]
NUMBERS = range(1, 21)
PULL_REQUESTS = len(REPOSITORIES) * len(NUMBERS)
CHECKS, THREADS = 12, 4
# In each repository, this many have a check that never ends.
RUNNING = 4
HOURLY_POINTS = 5000
TARGET_PERCENT = 10
LISTS = 20
PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Scene:
    binary: Path
    environment: dict[str, str]

    def control(self, method: str, path: str, body: Json | None = None) -> Any:
        with closing(HTTPConnection("control")) as mock:
            mock.sock = socket.socket(socket.AF_UNIX)
            mock.sock.connect(f"{self.environment['HOME']}/github.sock")
            mock.request(method, path, json.dumps(body))
            return json.load(mock.getresponse())

    def andon(self, *words: str) -> Any:
        return json.loads(subprocess.check_output([self.binary, *words, "--json"], env=self.environment))

    def open_pull_requests(self) -> None:
        """Returns once every card shows its own."""
        pulls = {number: pull_request(number) for number in NUMBERS}
        self.control("PATCH", "/state", {"repositories": {name: {"pullRequests": pulls} for name in REPOSITORIES}})

        def is_shown() -> bool:
            self.andon("github", "refresh")
            return self.counts() == (PULL_REQUESTS, RUNNING * len(REPOSITORIES))

        wait_until(is_shown, "the cards did not show their pull requests")

    def counts(self) -> tuple[int, int]:
        """How many pull requests are fresh on the board, and how many of their checks are running."""
        pulls = [pull for card in self.andon("list") for pull in card["pull_requests"]]
        fresh = [pull["standing"] for pull in pulls if pull["standing"] and not pull["stale"]]
        return len(fresh), sum(standing["checks"]["running"] for standing in fresh)

    def points_in(self, seconds: float) -> int:
        before = len(self.control("GET", "/requests"))
        time.sleep(seconds)
        points: int = sum(request["points"] for request in self.control("GET", "/requests")[before:])
        # Polling that has broken down would look very cheap.
        if not points or self.counts()[0] != PULL_REQUESTS:
            raise BenchError("polling stopped, or some pull requests went stale")
        return points

    def list_time(self) -> float:
        times = []
        for _ in range(LISTS):
            start = time.perf_counter()
            self.andon("list")
            times.append((time.perf_counter() - start) * 1000)
        return statistics.median(times)

    @contextmanager
    def hanging(self) -> Iterator[None]:
        def hangs() -> bool:
            return any(request["status"] is None for request in self.control("GET", "/requests"))

        self.control("POST", "/faults", {"kind": "hang"})
        with subprocess.Popen([self.binary, "github", "refresh"], env=self.environment, stdout=subprocess.DEVNULL):
            try:
                wait_until(hangs, "no request reached the mock")
                yield
            finally:
                self.control("DELETE", "/faults")


def wait_until(is_done: Callable[[], bool], complaint: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            raise BenchError(complaint)
        time.sleep(1)


def pull_request(number: int) -> Json:
    checks: list[Json] = [{"name": f"test {index}", "conclusion": "SUCCESS"} for index in range(1, CHECKS)]
    checks.append({"name": "build", "conclusion": None if number <= RUNNING else "SUCCESS"})
    threads = [{"isResolved": index > 0} for index in range(THREADS)]
    return {"headRefName": f"task-{number}", "checks": checks, "reviewThreads": threads}


def worktrees(repository: str, environment: dict[str, str]) -> list[Path]:
    """A clone, with a worktree and a branch for each pull request."""
    clone = Path(environment["HOME"]) / repository
    clone.mkdir(parents=True)

    def git(*words: str | Path) -> None:
        identity = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")
        subprocess.run([supplies.program("git"), *identity, *words], cwd=clone, env=environment, check=True)

    git("init", "-q", "-b", "main")
    git("commit", "-q", "--allow-empty", "-m", "First")
    git("remote", "add", "origin", f"https://github.com/{repository}.git")
    folders = [clone / f".claude/worktrees/task-{number}" for number in NUMBERS]
    for folder in folders:
        git("worktree", "add", "-q", "-b", folder.name, folder)
    return folders


@contextmanager
def staged(binary: Path, home: Path) -> Iterator[Scene]:
    environment = supplies.environment(home, home / "claude")
    environment["PATH"] = f"{supplies.TARGET / 'gh/bin'}{os.pathsep}{environment['PATH']}"
    if not (supplies.TARGET / "gh/bin/gh").exists():
        supplies.program("gh")
    if not (MOCK / "node_modules").exists():
        supplies.run(supplies.program("npm"), "ci", "--prefix", MOCK)
    (home / "claude/projects").mkdir(parents=True)
    with ExitStack() as stack:
        node: list[str | Path] = [supplies.program("node"), MOCK / "main.js", home]
        mock = stack.enter_context(subprocess.Popen(node, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={}))
        if not mock.stdout or not mock.stdout.readline():
            raise BenchError("the mock of GitHub did not start")
        scene = Scene(binary, environment)
        issues = {100 + number: {"assignees": ["dev"]} for number in range(3)}
        scene.control("PATCH", "/state", {"repositories": {name: {"issues": issues} for name in REPOSITORIES}})
        for folder in [folder for name in REPOSITORIES for folder in worktrees(name, environment)]:
            stack.enter_context(closing(Session(home / "claude", folder.name, str(folder), branch=folder.name)))
        stack.enter_context(running_server(binary, environment))
        yield scene
        if mistakes := scene.control("DELETE", "/mistakes"):
            raise BenchError(f"a query was invalid: {mistakes[0]}")


def measure(binary: Path, seconds: int) -> list[Figure]:
    supplies.say(f"github, for {seconds} s")
    half = seconds / 2
    # Not in the run's own folder, whose path may be too long for a socket.
    with tempfile.TemporaryDirectory() as home, staged(binary, Path(home).resolve()) as scene:
        scene.open_pull_requests()
        first, second = scene.points_in(half), scene.points_in(half)
        usual = scene.list_time()
        with scene.hanging():
            hung = scene.list_time()
    # Polling begins with a burst of a few minutes, which an hour has only once. A short run so overstates the share.
    percent = (first + second * (3600 - half) / half) / HOURLY_POINTS * 100
    label = f"GitHub's hourly points, for {PULL_REQUESTS} pull requests with checks running in every repository"
    pace = f"{first} points in the first {half:.0f} s, and the rest of the hour at the pace of the next: {second}"
    bound = f"the median of {LISTS}; the target is twice the {usual:.0f} ms that it takes otherwise"
    return [
        Figure("github_quota", label, "%", [percent], TARGET_PERCENT, pace),
        Figure("github_list", "`andon list` while GitHub hangs", "ms", [hung], 2 * usual, bound),
    ]
