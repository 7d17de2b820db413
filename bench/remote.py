"""Measures what a command over SSH costs with nothing to sync, beside one idle Unison pass over the same link."""

import json
import os
import shlex
import shutil
import socket
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import supplies
from report import Figure
from supplies import BenchError

FOLDERS, FILES_EACH, COMMANDS = 200, 50, 15
TIME_LIMIT_SECONDS = 120


def wait_until(what: str, is_so: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    while not is_so():
        if time.monotonic() > deadline:
            raise BenchError(f"{what} did not come")
        time.sleep(0.05)


def write_program(path: Path, script: str) -> None:
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def start_sshd(home: Path, stack: ExitStack) -> None:
    """Also puts an `ssh` that knows only this server, as `box`, into the home's `bin`."""
    for key in ("host", "key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (home / "server").mkdir()
    (home / "sshd_config").write_text(
        f'ListenAddress 127.0.0.1:{port}\nHostKey "{home}/host"\nAuthorizedKeysFile "{home}/key.pub"\nStrictModes no\n'
        f'PidFile none\nForceCommand export HOME="{home}/server"; cd; eval "$SSH_ORIGINAL_COMMAND"\n'
        f'SetEnv "HOME={home}/server"\n'
    )
    (home / "known").write_text(f"[127.0.0.1]:{port} {(home / 'host.pub').read_text()}")
    (home / "ssh_config").write_text(
        f'Host box\nHostName 127.0.0.1\nPort {port}\nIdentityFile "{home}/key"\nUserKnownHostsFile "{home}/known"\n'
    )
    write_program(home / "bin/ssh", f'exec {supplies.program("ssh")} -F {shlex.quote(f"{home}/ssh_config")} "$@"')
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    command: list[str | Path] = [shutil.which("sshd") or "/usr/sbin/sshd", "-D", "-f", home / "sshd_config"]
    stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
    wait_until("sshd", lambda: subprocess.run([home / "bin/ssh", "-q", "box", "true"], check=False).returncode == 0)


def measure(binary: Path, scratch: Path, runs: int) -> list[Figure]:
    supplies.say("commands over SSH")
    supplies.program("unison")
    home = scratch / "remote"
    project, environment = home / "project", supplies.environment(home, home / "claude")
    (home / "bin").mkdir(parents=True)
    environment |= {"PATH": f"{home}/bin:{environment['PATH']}", "UNISON": f"{home}/unison"}
    for folder in range(FOLDERS):
        (project / f"d{folder}").mkdir(parents=True)
        for file in range(FILES_EACH):
            (project / f"d{folder}/f{file}.txt").write_text(f"{folder} {file}\n")
    # It stands in for Claude Code, to learn which shell the launch gives it.
    write_program(home / "bin/claude", f'echo "$CLAUDE_CODE_SHELL" >> {shlex.quote(f"{home}/shell")}; exit 1')

    def run(*command: str | Path) -> float:
        started = time.perf_counter()
        done = subprocess.run(command, env=environment, cwd=project, capture_output=True, check=False)
        if done.returncode != 0 or b"andon: " in done.stderr:
            raise BenchError(f"{command[0]} failed: {done.stderr!r}")
        return (time.perf_counter() - started) * 1000

    with ExitStack() as stack:
        start_sshd(home, stack)
        run(binary, "remote", "add", "box", "box", "--local=.", "--remote=~/ours")
        stack.callback(subprocess.run, ["tmux", "kill-server"], env=environment, capture_output=True)
        subprocess.run(
            [binary, "new", "--start", "--remote=box", "Go"],
            env=environment,
            cwd=project,
            capture_output=True,
            check=False,
        )
        shell = (home / "shell").read_text().strip()
        command = (shell, "-c", f"true && eval 'true' < /dev/null && pwd -P >| {shlex.quote(f'{home}/claude-0-cwd')}")
        run(*command)
        card = json.loads(subprocess.check_output([binary, "list", "--json"], env=environment))[0]
        if card["remote"]["sync"]["problem"]:
            raise BenchError("the files are not in sync")
        # Over andon's own connection, whose socket has a short path only from its folder.
        remotes = Path(shell).parent.parent
        control = f"-oControlPath={next(remotes.glob('*.ssh')).name}"
        stack.callback(subprocess.run, ["ssh", "-qOexit", control, "box"], env=environment, cwd=remotes)
        plain = ("env", "-C", remotes, "unison", project, "ssh://box/theirs", "-batch", "-sshargs", control)
        run(*plain)
        medians = [
            [
                statistics.median(times)
                for times in zip(*((run(*command), run(*plain)) for _ in range(COMMANDS)), strict=True)
            ]
            for _ in range(runs)
        ]
    return [
        Figure("remote_ratio", "A command over SSH, in idle passes", "", [ours / one for ours, one in medians], 1.5),
        Figure("remote_command", "The command, in a project of 10,000 files", "ms", [ours for ours, _ in medians]),
        Figure("remote_pass", "One idle Unison pass", "ms", [one for _, one in medians]),
    ]
