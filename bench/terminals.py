"""Measures a terminal through andon's socket, beside a plain tmux client on the same pane."""

import base64
import json
import os
import pty
import socket
import struct
import subprocess
import tempfile
import termios
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from select import select
from urllib.parse import urlsplit

import supplies
from report import Figure
from serving import percentile, rss_megabytes, running_server
from sessions import Session
from supplies import BenchError, Json

COLUMNS, ROWS = 160, 48
KEYS = 400
KEY_GAP_SECONDS = 0.01
# It occurs in none of tmux's escape sequences.
KEY = b"_"
TIME_LIMIT_SECONDS = 20
TEXT, BINARY, PING, PONG = 1, 2, 9, 10


class Viewer:
    """The page's end of the socket, with just enough of RFC 6455."""

    def __init__(self, address: Json, path: str) -> None:
        url = urlsplit(address["url"])
        self._socket = socket.create_connection((url.hostname, url.port), TIME_LIMIT_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._reader = self._socket.makefile("rb")
        key = base64.b64encode(os.urandom(16)).decode()
        self._socket.sendall(
            f"GET {path}/socket?columns={COLUMNS}&rows={ROWS} HTTP/1.1\r\nHost: {url.netloc}\r\n"
            f"Authorization: Bearer {address['token']}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}\r\n\r\n".encode()
        )
        if b" 101 " not in (status := self._reader.readline()):
            raise BenchError(f"the socket was refused: {status!r}")
        while self._reader.readline().strip():
            pass

    def close(self) -> None:
        self._reader.close()
        self._socket.close()

    def write(self, payload: bytes, kind: int = BINARY) -> None:
        """Takes up to 125 bytes. A mask of zeros leaves them as they are."""
        self._socket.sendall(bytes([0x80 | kind, 0x80 | len(payload), 0, 0, 0, 0]) + payload)

    def read(self) -> bytes:
        kind, size = self._reader.read(2)
        if size >= 126:
            (size,) = struct.unpack(">H", self._reader.read(2))
        payload = self._reader.read(size)
        if kind & 0x0F == PING:
            self.write(payload, PONG)
            return b""
        if kind & 0x0F != BINARY:
            raise BenchError(f"the terminal ended: {payload!r}")
        self.write(json.dumps({"type": "ack", "bytes": size}).encode(), TEXT)
        return payload


class PlainClient:
    """`tmux attach`, as a person's own terminal runs it."""

    def __init__(self, place: Json, environment: dict[str, str]) -> None:
        self._pty, side = pty.openpty()
        termios.tcsetwinsize(side, (ROWS, COLUMNS))
        attach = [supplies.program("tmux"), "-S", place["socket"], "attach", "-t", place["pane"]]
        environment = environment | {"TERM": "xterm-256color"}
        self._client = subprocess.Popen(attach, stdin=side, stdout=side, env=environment, start_new_session=True)
        os.close(side)

    def close(self) -> None:
        self._client.kill()
        self._client.wait()
        os.close(self._pty)

    def write(self, payload: bytes) -> None:
        os.write(self._pty, payload)

    def read(self) -> bytes:
        if not select([self._pty], [], [], TIME_LIMIT_SECONDS)[0]:
            raise BenchError("tmux did not answer")
        return os.read(self._pty, 1 << 16)


@dataclass(frozen=True)
class Shell:
    """A card's shell, under a running server."""

    server_pid: int
    address: Json
    path: str
    environment: dict[str, str]

    def viewer(self) -> Viewer:
        return Viewer(self.address, self.path)

    def plain_client(self) -> PlainClient:
        headers = {"Authorization": f"Bearer {self.address['token']}"}
        request = urllib.request.Request(f"{self.address['url']}{self.path}/address", headers=headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return PlainClient(json.load(answer), self.environment)


@contextmanager
def open_shell(binary: Path, home: Path) -> Iterator[Shell]:
    environment = supplies.environment(home, home / "claude")
    (home / "claude/projects").mkdir(parents=True)
    # With no status line, both clients get a window of one size.
    (home / ".tmux.conf").write_text("set -g status off\nset -g default-command 'PS1=ready: exec /bin/sh'\n")
    with ExitStack() as stack:
        # A socket's path must be short.
        environment["TMUX_TMPDIR"] = stack.enter_context(tempfile.TemporaryDirectory())
        stack.callback(subprocess.run, [supplies.program("tmux"), "kill-server"], env=environment, check=False)
        session = stack.enter_context(closing(Session(home / "claude", "Terminal", project=str(home))))
        pid, address = stack.enter_context(running_server(binary, environment))
        shell = json.loads(subprocess.check_output([binary, "shell", session.id, "--json"], env=environment))
        yield Shell(pid, address, f"/api/cards/{session.id}/terminals/{shell['id']}", environment)


def read_until(client: Viewer | PlainClient, text: bytes) -> None:
    seen = b""
    while text not in seen:
        seen = seen[-len(text) :] + client.read()


def echo_times(client: Viewer | PlainClient) -> list[float]:
    """Milliseconds from each key to its echo. It leaves a clear screen behind."""
    read_until(client, b"ready:")
    times = []
    for _ in range(KEYS):
        time.sleep(KEY_GAP_SECONDS)
        start = time.perf_counter()
        client.write(KEY)
        read_until(client, KEY)
        times.append((time.perf_counter() - start) * 1000)
    client.write(b"\x15clear; echo $((6 * 7))th\r")
    read_until(client, b"42th")
    return times


def measure_echo(binary: Path, scratch: Path, runs: int) -> list[Figure]:
    plain: list[float] = []
    served: list[float] = []
    with open_shell(binary, scratch / "echo") as shell:
        for run in range(1, runs + 1):
            supplies.say(f"echo, run {run} of {runs}")
            with closing(shell.plain_client()) as client:
                plain.append(percentile(echo_times(client), 0.95))
            with closing(shell.viewer()) as viewer:
                served.append(percentile(echo_times(viewer), 0.95))
    added = [ours - theirs for ours, theirs in zip(served, plain, strict=True)]
    return [
        Figure("echo_added_p95", "Delay that andon adds to a key's echo, p95", "ms", added, 15, f"{KEYS} keys a run"),
        Figure("echo_socket_p95", "Echo through the terminal's socket, p95", "ms", served),
        Figure("echo_tmux_p95", "Echo through a plain tmux attach, p95", "ms", plain),
    ]


def drain(viewer: Viewer, pid: int, seconds: float) -> tuple[int, float]:
    """The bytes that came, and the server's highest RSS meanwhile."""
    received, peak, end = 0, 0.0, time.monotonic() + seconds
    while time.monotonic() < end:
        received += len(viewer.read())
        peak = max(peak, rss_megabytes(pid))
    return received, peak


def measure_flood(binary: Path, scratch: Path, runs: int, seconds: int) -> list[Figure]:
    growth: list[float] = []
    stops: list[float] = []
    received = 0
    for run in range(1, runs + 1):
        supplies.say(f"flood, run {run} of {runs}")
        with (
            open_shell(binary, scratch / f"flood-{run}") as shell,
            closing(shell.viewer()) as viewer,
            closing(shell.viewer()) as stalled,
        ):
            read_until(viewer, b"ready:")
            read_until(stalled, b"ready:")
            before = rss_megabytes(shell.server_pid)
            viewer.write(b"base64 /dev/urandom\r")
            size, peak = drain(viewer, shell.server_pid, seconds)
            start = time.perf_counter()
            viewer.write(b"\x03")
            read_until(viewer, b"ready:")
            stops.append((time.perf_counter() - start) * 1000)
            growth.append(peak - before)
            received += size
    note = f"{seconds} s; one viewer takes {received / runs / 1e6:.1f} MB, and one takes nothing"
    return [
        Figure("flood_growth", "Growth of the server's RSS under a flood of output", "MB", growth, 2, note),
        Figure("flood_stop", "From Ctrl+C in a flood to the prompt", "ms", stops),
    ]
