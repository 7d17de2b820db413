"""Stand-ins for live Claude Code sessions: a real process each, and the files that it would write."""

import json
import subprocess
import time
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from supplies import Json

PROJECT = "/home/dev/bench"
VERSION = "2.1.358"
# A turn is a prompt with its first call, three more calls, and a reply: two writes in five move the card.
WRITES_PER_TURN = 5
TOOL_OUTPUT = "test parser::reads_a_row ... ok\n" * 60


@dataclass(frozen=True)
class Change:
    """One write. The card then shows `step-<step>`, in `column`."""

    at: float
    step: int
    column: str
    moves: bool


def process_stat(pid: int) -> dict[int, str]:
    """The fields of /proc/<pid>/stat that follow the name, numbered as in proc(5)."""
    return dict(enumerate(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split(), 3))


class Session:
    """Starts idle, with one finished turn."""

    def __init__(self, config_dir: Path, title: str, project: str = PROJECT, branch: str = "main") -> None:
        self.id = str(uuid.uuid4())
        self.step = 0
        self._project, self._branch = project, branch
        # It waits on a pipe, so it ends with the benchmark however that ends.
        self._process = subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={})
        self._proc_start = process_stat(self._process.pid)[22]
        self._started_at = round(time.time() * 1000)
        self._transcript = config_dir / "projects" / project.replace("/", "-") / f"{self.id}.jsonl"
        self._status_file = config_dir / "sessions" / f"{self._process.pid}.json"
        self._parent: str | None = None
        for path in (self._transcript, self._status_file):
            path.parent.mkdir(exist_ok=True)
        self._append({"type": "custom-title", "customTitle": title}, self._prompt(), self._reply())
        self._set_status("idle")

    def close(self) -> None:
        self._process.communicate()
        self._status_file.unlink()
        self._transcript.unlink()

    def size(self) -> int:
        return self._transcript.stat().st_size

    def write(self) -> Change:
        self.step += 1
        at, place = time.time(), self.step % WRITES_PER_TURN
        if place == 1:
            self._set_status("busy")
            self._append(self._prompt(), self._call())
        elif place == 0:
            self._append(self._result(), self._reply())
            self._set_status("idle")
        else:
            self._append(self._result(), self._call())
        return Change(at, self.step, "in_progress" if place else "waiting", moves=place <= 1)

    def _prompt(self) -> Json:
        return self._row("user", {"content": "Make the tests pass."})

    def _call(self) -> Json:
        call = {"id": f"toolu_{self.step}", "name": "Bash", "input": {"command": f"make step-{self.step}"}}
        return self._assistant({"type": "tool_use"} | call, "tool_use")

    def _result(self) -> Json:
        block = {"type": "tool_result", "tool_use_id": f"toolu_{self.step - 1}", "content": TOOL_OUTPUT}
        return self._row("user", {"content": [block]}) | {"toolUseResult": {"stdout": TOOL_OUTPUT}}

    def _reply(self) -> Json:
        return self._assistant({"type": "text", "text": f"Finished at step-{self.step}."}, "end_turn")

    def _assistant(self, block: Json, stop_reason: str) -> Json:
        usage = {"input_tokens": 6, "output_tokens": 240, "cache_read_input_tokens": 30_000}
        message = {"id": f"msg_{uuid.uuid4().hex}", "model": "claude-opus-4-6", "content": [block], "usage": usage}
        return self._row("assistant", message | {"stop_reason": stop_reason})

    def _row(self, role: str, message: Json) -> Json:
        parent, self._parent = self._parent, str(uuid.uuid4())
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        row: Json = {"type": role, "uuid": self._parent, "parentUuid": parent, "timestamp": now, "isSidechain": False}
        place = {"cwd": self._project, "gitBranch": self._branch, "version": VERSION, "entrypoint": "cli"}
        return row | place | {"message": {"role": role} | message}

    def _append(self, *rows: Json) -> None:
        with self._transcript.open("a") as file:
            file.write("".join(json.dumps(row | {"sessionId": self.id}) + "\n" for row in rows))

    def _set_status(self, status: str) -> None:
        now = round(time.time() * 1000)
        process: Json = {"pid": self._process.pid, "procStart": self._proc_start, "startedAt": self._started_at}
        process |= {"version": VERSION, "kind": "interactive", "entrypoint": "cli"}
        session = {"sessionId": self.id, "cwd": self._project}
        draft = self._status_file.with_suffix(".tmp")
        draft.write_text(json.dumps(process | session | {"status": status, "statusUpdatedAt": now, "updatedAt": now}))
        draft.replace(self._status_file)


def write_finished_jobs(config_dir: Path, numbers: range, age: timedelta = timedelta()) -> None:
    at = (datetime.now(UTC) - age).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    for number in numbers:
        state = {"name": f"Job {number}", "state": "done", "cwd": PROJECT, "createdAt": at, "updatedAt": at}
        (config_dir / f"jobs/{number:08x}").mkdir(parents=True)
        (config_dir / f"jobs/{number:08x}/state.json").write_text(json.dumps(state))
