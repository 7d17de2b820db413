"""Measures a hub under 500 simulated machines, 50 viewers and one more that never reads. All share this host."""

import asyncio
import json
import os
import random
import re
import resource
import shutil
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import supplies
from report import Figure
from serving import cpu_seconds, percentile, read_address
from supplies import BenchError, Json

MACHINES, CARDS_EACH, CHANGES_PER_SECOND, VIEWERS = 500, 20, 500, 50
# Of the changes, this share also moves its card to another column.
MOVES = 0.1
NOBODY = 65534
# A change carries the time at which it was sent, as its output tokens.
STAMP = re.compile(rb'"output":(\d{16})')
Link = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def call(hub: Json, path: str, body: Json) -> Json:
    headers = {"Authorization": f"Bearer {hub['token']}", "Content-Type": "application/json"}
    request = urllib.request.Request(hub["url"] + path, json.dumps(body).encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        answer: Json = json.load(response)
        return answer


async def dial(hub: Json, path: str, token: str) -> Link:
    url = urlsplit(hub["url"])
    reader, writer = await asyncio.open_connection(url.hostname, url.port, limit=1 << 20)
    upgrade = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: " + "A" * 22
    writer.write(
        f"GET {path} HTTP/1.1\r\nHost: {url.netloc}\r\nAuthorization: Bearer {token}\r\n{upgrade}==\r\n\r\n".encode()
    )
    if b" 101 " not in (head := await reader.readuntil(b"\r\n\r\n")):
        raise BenchError(f"the hub refused a socket: {head!r}")
    return reader, writer


def send(writer: asyncio.StreamWriter, message: Json) -> None:
    """A text frame, under a mask of zeros."""
    payload = json.dumps(message).encode()
    writer.write(b"\x81\xff" + len(payload).to_bytes(8) + bytes(4) + payload)


async def receive(reader: asyncio.StreamReader) -> bytes:
    size = (await reader.readexactly(2))[1]
    return await reader.readexactly(
        size if size < 126 else int.from_bytes(await reader.readexactly(2 if size == 126 else 8))
    )


def now() -> str:
    return datetime.now(UTC).isoformat()


class Machine:
    """It has one batch on its way at a time, as a real one does, and waiting for that counts as delay."""

    def __init__(self, number: int, template: Json, link: Link) -> None:
        self.reader, self.writer = link
        ids = (f"card_{number:013}{index:014}" for index in range(CARDS_EACH))
        self.cards: list[Json] = [
            template | {"id": card, "machine": "local", "column": "in_progress", "team": None} for card in ids
        ]
        self.pending = [self.report(card, []) for card in self.cards]
        self.number = 0
        self.is_waiting = True
        self.is_level = asyncio.Event()

    @staticmethod
    def report(card: Json, moves: list[Json]) -> Json:
        quarters = [[1_980_000 + quarter, [10, 2000, 3000, 90_000, 0, 0], 0.25] for quarter in range(8)]
        spent = {"lines": [{"model": "claude-sonnet-4-5", "unpriced_name": "", "quarters": quarters}]}
        shared = {"card": card, "plain": {"title": card["title"]}, "repository": card["project"]}
        return {"digest": str(time.time_ns()), "shared": shared, "spent": spent, "moves": moves}

    def change(self, chance: random.Random, due: float) -> None:
        index, moves = chance.randrange(CARDS_EACH), []
        card: Json = self.cards[index] | {"updated_at": now()}
        card["tokens"] = card["tokens"] | {"output": int(due * 1e6)}
        if chance.random() < MOVES:
            card |= {"column": "in_review" if card["column"] == "in_progress" else "in_progress", "since": now()}
            moves.append({"at": card["since"], "column": card["column"]})
        self.cards[index] = card
        self.pending.append(self.report(card, moves))
        self.flush()

    def flush(self) -> None:
        if self.pending and not self.is_waiting:
            self.number += 1
            send(self.writer, {"changes": {"number": self.number, "cards": self.pending}})
            self.pending, self.is_waiting = [], True

    async def attend(self) -> None:
        send(self.writer, {"hello": {"protocol": 1, "sharing": {"share": "content"}, "now": now()}})
        while True:
            message = json.loads(await receive(self.reader))
            if message == "ping":
                send(self.writer, {"pong": now()})
            elif "refused" in message:
                raise BenchError(f"the hub refused a machine: {message}")
            else:
                self.is_waiting = False
                if "stored" in message:
                    self.is_level.set()
                self.flush()


async def watch(
    reader: asyncio.StreamReader, has_snapshot: asyncio.Event, delays: list[float], seen: set[bytes]
) -> None:
    while True:
        frame = await receive(reader)
        arrived = time.time() * 1e6
        if frame.startswith(b'{"type":"snapshot"'):
            has_snapshot.set()
        stamps = STAMP.findall(frame)
        seen.update(stamps)
        delays.extend((arrived - int(stamp)) / 1000 for stamp in stamps)


async def load(hubs: list[Json], seconds: int) -> tuple[list[float], int, float]:
    """The delays in ms, how many cards some viewer did not end up with the newest state of, and the cores used."""
    task = {
        "project": "example.com/acme/shop",
        "title": "Make the checkout page load faster",
        "task": {"prompt": "x" * 200},
    }
    template = call(hubs[0], "/api/cards", task) | {"task": None, "detail": "Bash: cargo test --workspace"}
    machines, attending = [], []
    for number in range(MACHINES):
        hub, name = hubs[number % len(hubs)], {"name": f"m{number}", "is_guess": False}
        code = call(hub, "/api/team/invitations", {})["url"].split("#")[1]
        joining = {"protocol": 1, "code": code, "installation": str(number), "machine": name, "person": name}
        machines.append(
            Machine(number, template, await dial(hub, "/api/link", call(hub, "/api/link", joining)["token"]))
        )
        attending.append(asyncio.create_task(machines[-1].attend()))
        await asyncio.wait_for(machines[-1].is_level.wait(), 60)
    viewers = [await dial(hubs[n % len(hubs)], "/api/live", hubs[n % len(hubs)]["token"]) for n in range(VIEWERS + 1)]
    delays: list[float] = []
    states = [(asyncio.Event(), set[bytes]()) for _ in range(VIEWERS)]
    attending += [
        asyncio.create_task(watch(link[0], ready, delays, seen))
        for link, (ready, seen) in zip(viewers[1:], states, strict=True)
    ]
    await asyncio.wait_for(asyncio.gather(*(ready.wait() for ready, _ in states)), 120)

    chance, started, used = random.Random(8), time.time(), sum(cpu_seconds(hub["pid"]) for hub in hubs)
    for count in range(seconds * CHANGES_PER_SECOND):
        # Stamped with when it was due, so a generator that falls behind cannot hide a delay.
        due = started + count / CHANGES_PER_SECOND
        await asyncio.sleep(max(0, due - time.time()))
        chance.choice(machines).change(chance, due)
    cores = (sum(cpu_seconds(hub["pid"]) for hub in hubs) - used) / (time.time() - started)
    newest = {str(card["tokens"]["output"]).encode() for machine in machines for card in machine.cards} - {b"0"}
    deadline = time.monotonic() + 20
    while (missed := max(len(newest - seen) for _, seen in states)) and time.monotonic() < deadline:
        await asyncio.sleep(0.5)
    for ended in attending:
        if ended.done():
            raise BenchError(f"a link or a viewer was cut: {ended.exception()!r}")
    return delays, missed, cores


@contextmanager
def postgres() -> Iterator[str]:
    """With its default settings, fsync included."""
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or supplies.program("initdb")
    user = NOBODY if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program: str, *words: str) -> None:
            command = [str(Path(initdb).with_name(program)), f"--pgdata={folder}/data", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "--auth=trust", "--username=andon", "--encoding=UTF8", "--locale=C")
        run("pg_ctl", "start", "--wait", "--log=log", "-o", f"-c listen_addresses='' -k {folder}")
        try:
            yield f"postgres://andon@localhost/postgres?host={folder}"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def one_run(binary: Path, replicas: int, seconds: int) -> list[float]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hub-", dir=supplies.kept())))
        database = ["--database", stack.enter_context(postgres())] if replicas > 1 else []
        hubs = []
        for home in (scratch / str(number) for number in range(replicas)):
            environment, command = (
                supplies.environment(home, home),
                [str(binary), "hub", "serve", "--port", "0", *database],
            )
            process = stack.enter_context(subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL))
            stack.callback(process.kill)
            hubs.append(read_address(process, home / "andon/hub.json"))
        delays, missed, cores = asyncio.run(load(hubs, seconds))
        return [
            percentile(delays, 0.95),
            percentile(delays, 0.5),
            max(peak_megabytes(hub["pid"]) for hub in hubs),
            cores,
            missed,
        ]


def measure(binary: Path, runs: int, seconds: int) -> list[Figure]:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    figures = []
    for name, words, replicas in (("sqlite", "SQLite", 1), ("postgres", "PostgreSQL, two replicas", 2)):
        supplies.say(f"a hub on {words}")
        p95, median, memory, cores, missed = map(
            list, zip(*(one_run(binary, replicas, seconds) for _ in range(runs)), strict=True)
        )
        figures += [
            Figure(f"hub_{name}_p95", f"{words}: from a machine to a viewer, p95", "ms", p95, 250),
            Figure(f"hub_{name}_median", f"{words}: the same, median", "ms", median),
            Figure(f"hub_{name}_memory", f"{words}: a replica's peak memory", "MB", memory, 500),
            Figure(f"hub_{name}_cores", f"{words}: CPU of all replicas", "cores", cores),
            Figure(f"hub_{name}_missed", f"{words}: cards that a viewer ended without", "", missed, 0, worst=True),
        ]
    return figures
