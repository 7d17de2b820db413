"""Measures how soon `andon board` has drawn its first frame, and how soon it answers a key, with a server running."""

import json
import os
import pty
import statistics
import subprocess
import termios
import time
from contextlib import ExitStack, closing
from pathlib import Path
from select import select

import supplies
from report import Figure
from serving import running_server
from sessions import Session, write_finished_jobs
from supplies import BenchError

COLUMNS, ROWS = 200, 50
SESSIONS = 50
# Cards outside the archive, and the target for the first frame.
BOARDS = ((300, 100), (20_000, None))
KEYS = 20
TIME_LIMIT_SECONDS = 60
# The footer's last word, which ends a whole frame.
LAST_WORD = b"quit"
# Each frame ends by resetting the style.
FRAME_END = b"\x1b[0m"


def read_frame(terminal: int, word: bytes) -> None:
    sent = b""
    while word not in sent or not sent.endswith(FRAME_END):
        if not select([terminal], [], [], TIME_LIMIT_SECONDS)[0]:
            raise BenchError(f"the board did not draw {word!r}")
        sent += os.read(terminal, 1 << 16)


def one_run(binary: Path, environment: dict[str, str]) -> tuple[float, float]:
    """Milliseconds to the first frame, and the median from a key to its frame."""
    terminal, side = pty.openpty()
    termios.tcsetwinsize(side, (ROWS, COLUMNS))
    started = time.perf_counter()
    command: list[str | Path] = [binary, "board"]
    with subprocess.Popen(command, stdin=side, stdout=side, env=environment, start_new_session=True) as board:
        try:
            read_frame(terminal, LAST_WORD)
            first_frame = time.perf_counter() - started
            delays = []
            # Down and up, since the selection's edge is not drawn anew while a column scrolls.
            for key in (b"j", b"k") * (KEYS // 2):
                # The preview's own frame must not pass for the next key's.
                while select([terminal], [], [], 0.05)[0]:
                    os.read(terminal, 1 << 16)
                pressed = time.perf_counter()
                os.write(terminal, key)
                read_frame(terminal, "▌".encode())
                delays.append(time.perf_counter() - pressed)
        finally:
            board.kill()
            os.close(terminal)
            os.close(side)
    return first_frame * 1000, statistics.median(delays) * 1000


def measure(binary: Path, scratch: Path, runs: int) -> list[Figure]:
    figures = []
    for cards, target in BOARDS:
        supplies.say(f"the terminal board, with {cards} cards")
        home = scratch / f"board-{cards}"
        environment = supplies.environment(home, home / "claude") | {"TERM": "xterm-256color"}
        (home / "claude/projects").mkdir(parents=True)
        write_finished_jobs(home / "claude", range(cards - SESSIONS))
        with ExitStack() as stack:
            for number in range(SESSIONS):
                stack.enter_context(closing(Session(home / "claude", f"Live {number}")))
            stack.enter_context(running_server(binary, environment))
            # `list` waits for the server's scan.
            if len(json.loads(subprocess.check_output([binary, "list", "--json"], env=environment))) != cards:
                raise BenchError(f"the server does not show {cards} cards")
            frames, keys = zip(*(one_run(binary, environment) for _ in range(runs)), strict=True)
        figures += [
            Figure(
                f"board_frame_{cards}", f"`andon board`, to its first frame, {cards} cards", "ms", [*frames], target
            ),
            Figure(f"board_key_{cards}", f"From a key to its frame, {cards} cards", "ms", [*keys]),
        ]
    return figures
