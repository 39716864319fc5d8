"""Starts programs under `smscope-agent record`, and reads their traces."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TIMEOUT_S = 60


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    launches: list[dict[str, Any]]
    spans: list[dict[str, Any]]
    notes: list[str]

    def printed(self) -> Any:
        return json.loads(self.stdout.splitlines()[-1])

    def named(self, tag: str) -> list[dict[str, Any]]:
        return [launch for launch in self.launches if launch["tags"].get("range") == tag]

    def brief(self) -> str:
        return f"status {self.status}, {self.stderr[-700:]!r}, first launches {str(self.launches[:2])[:500]}"


class Bench:
    def __init__(self, binaries: Path, work: Path) -> None:
        self.binaries = binaries
        self.work = work

    def compile(self, name: str, source: Path) -> None:
        include = HERE.parents[3] / "gpu/include"
        flags = ["-std=c++17", "-O2", "-arch=native", f"-I{include}"]
        subprocess.run(["nvcc", *flags, "-o", self.work / name, source], check=True)

    def program(self, name: str) -> list[str]:
        return [str(self.work / "programs"), name]

    def start(self, name: str, command: list[str], flags: list[str] | None) -> "Run":
        """With no `flags` at all, the program runs untraced."""
        return Run(self, self.work / f"{name}.smtrace" if flags is not None else None, command, flags or [])

    def record(self, name: str, command: list[str], *flags: str, blocks: bool = False) -> Result:
        return self.start(name, command, list(flags)).finish(blocks)

    def summarize(self, trace: Path, blocks: bool) -> Any:
        command = [str(self.binaries / "smscope-summarize"), str(trace), *(["--blocks"] if blocks else [])]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


class Run:
    def __init__(self, bench: Bench, trace: Path | None, command: list[str], flags: list[str]) -> None:
        self.bench = bench
        self.trace = trace
        if trace:
            command = [str(bench.binaries / "smscope-agent"), "record", "-o", str(trace), *flags, "--", *command]
        pipe = subprocess.PIPE
        limited = ["timeout", "--foreground", "--kill-after=5", str(2 * TIMEOUT_S), *command]
        environment = {**os.environ, "TMPDIR": str(bench.work)}
        self.process = subprocess.Popen(
            limited, stdin=pipe, stdout=pipe, stderr=pipe, text=True, env=environment, start_new_session=True
        )
        self.output: tuple[str, str] | None = None

    def next_line(self) -> str:
        assert self.process.stdout
        return str(self.process.stdout.readline())

    def resume(self) -> None:
        assert self.process.stdin
        print(file=self.process.stdin, flush=True)

    def abandon(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def run_to_end(self) -> tuple[str, str]:
        self.output = self.output or self.process.communicate(timeout=TIMEOUT_S)
        return self.output

    def finish(self, blocks: bool = False) -> Result:
        stdout, stderr = self.run_to_end()
        summary = {"launches": [], "spans": [], "notes": []}  # type: dict[str, Any]
        if self.trace and self.trace.exists():
            summary = self.bench.summarize(self.trace, blocks)
        return Result(self.process.returncode, stdout, stderr, **summary)


def pytorch(name: str) -> list[str]:
    return [sys.executable, str(HERE / "pytorch.py"), name]


def expect(condition: object, result: Result, what: str) -> None:
    if not condition:
        raise AssertionError(f"{what}: {result.brief()}")


def is_whole(launch: dict[str, Any]) -> bool:
    return bool(launch["blocks"] == launch["grid"] and launch["dropped"] == 0)
