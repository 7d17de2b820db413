"""Builds, installs or finds what the benchmark runs."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
CCUSAGE_VERSION = "20.0.24"
SESSION_SEARCH_VERSION = "0.2.0"
CORPUS_SIZE = {"sessions": 2000, "megabytes": 1000, "jobs": 40}
# A corpus ages into the archive, which leaves the page less to draw.
CORPUS_LIFE_SECONDS = 86_400


class BenchError(Exception):
    """Something could not be measured."""


@dataclass(frozen=True)
class Corpus:
    dir: Path
    truth: Json

    def description(self) -> str:
        sessions = self.truth["sessions"]
        size, jobs = sum(s["bytes"] for s in sessions), sum(bool(s["job_state"]) for s in sessions)
        return f"{len(sessions)} sessions, {size / 1e6:.0f} MB, {jobs} jobs"

    def ripgrep(self) -> list[str | Path]:
        """The command whose time is R. The folder may lie under an ignored one, such as target/."""
        return [program("rg"), "--no-ignore", "-lF", self.truth["needles"][0]["word"], self.dir / "projects"]


def say(news: str) -> None:
    print(f"bench: {news}", file=sys.stderr, flush=True)


def program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise BenchError(f"{name} is not on PATH; install it")


def run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode:
        raise BenchError(f"this failed: {' '.join(map(str, command))}")


def kept() -> Path:
    (TARGET / "bench").mkdir(parents=True, exist_ok=True)
    return TARGET / "bench"


def environment(home: Path, config_dir: Path) -> dict[str, str]:
    """Keeps a measured program away from the user's own files and tmux server."""
    home.mkdir(parents=True, exist_ok=True)
    places = {"HOME": home, "ANDON_HOME": home / "andon", "TMUX_TMPDIR": home, "CLAUDE_CONFIG_DIR": config_dir}
    return {"PATH": os.environ["PATH"]} | {name: str(path) for name, path in places.items()}


def binary(given: Path | None) -> Path:
    if not given:
        run(program("cargo"), "build", "--release", "--locked")
    path = (given or TARGET / "release/andon").resolve()
    if not path.is_file():
        raise BenchError(f"there is no binary at {path}")
    return path


def corpus(given: Path | None, times: int = 1) -> Corpus:
    folder = (given or kept() / f"corpus-{times}").resolve()
    truth = folder / "truth.json"
    if not given and not (truth.exists() and time.time() - truth.stat().st_mtime < CORPUS_LIFE_SECONDS):
        say("making the corpus")
        shutil.rmtree(folder, ignore_errors=True)
        run(
            sys.executable,
            ROOT / "bench/make-corpus",
            folder,
            *(f"--{name}={size * times}" for name, size in CORPUS_SIZE.items()),
        )
    if not truth.exists():
        raise BenchError(f"{folder} has no truth.json; make it with bench/make-corpus")
    return Corpus(folder, json.loads(truth.read_bytes()))


def ccusage() -> Path:
    prefix = kept() / f"ccusage-{CCUSAGE_VERSION}"
    path = prefix / "node_modules/.bin/ccusage"
    if not path.exists():
        run(program("npm"), "install", "--prefix", prefix, "--ignore-scripts", f"ccusage@{CCUSAGE_VERSION}")
    return path


def session_search() -> Path:
    prefix = kept() / f"claude-session-search-{SESSION_SEARCH_VERSION}"
    path = prefix / "bin/cc-search"
    if not path.exists():
        run(sys.executable, "-m", "venv", prefix)
        run(prefix / "bin/pip", "install", "--quiet", f"claude-session-search=={SESSION_SEARCH_VERSION}")
    return path


def browser_script(scratch: Path, name: str) -> Path:
    """Compiles NAME.ts, as Node.js 20 cannot run TypeScript."""
    modules, out = ROOT / "web/node_modules", scratch / name
    if not modules.exists():
        run(program("npm"), "ci", "--prefix", ROOT / "web")
    run(modules / ".bin/tsc", "-p", ROOT / "bench", "--noEmit", "false", "--noCheck", "--outDir", out)
    (out / "package.json").write_text('{"type": "module"}')
    (out / "node_modules").symlink_to(modules)
    return out / f"bench/{name}.js"
