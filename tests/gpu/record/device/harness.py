"""Starts programs under `smscope-agent record`, and reads their traces."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
ROOT = PROGRAMS.parents[4]
TIMEOUT_S = int(os.environ.get("SMSCOPE_CHECK_TIMEOUT", "150"))

# The ways to record. Twins are asked for by name, so that they can be tried where they are not the default.
# Twins hear of the program's calls from CUPTI when copies are wanted.
WAYS = {
    "twins": ["--recorder", "twin"],
    "twins+cupti": ["--recorder", "twin", "--copies", "--host-calls"],
    "hooks": ["--recorder", "hooks", "--detail", "blocks"],
    "starts": ["--recorder", "hooks"],
    "kernels": ["--detail", "kernels"],
    "warps": ["--detail", "warps"],
    "loops": ["--detail", "loops"],
}
TWINS = ("twins", "twins+cupti")


class Unsafe(AssertionError):
    """A result changed, or a kernel faulted or hung. Nothing that is more dangerous should run after it."""


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    launches: list = field(default_factory=list)
    totals: dict = field(default_factory=dict)
    spans: list = field(default_factory=list)
    notes: list = field(default_factory=list)
    pauses: list = field(default_factory=list)

    def printed(self):
        self.expect(self.status == 0, "the program failed", Unsafe)
        return json.loads(self.stdout.splitlines()[-1])

    def grids(self):
        return [launch["grid"] for launch in self.launches]

    def expect_same_as(self, untraced):
        untraced.expect(untraced.status == 0, "the untraced program failed")
        self.expect((self.status, self.stdout) == (0, untraced.stdout), "the results changed", Unsafe)

    def expect(self, condition, what, failure=AssertionError):
        if not condition:
            raise failure(
                f"{what}\n    status {self.status}, out {self.stdout[-300:]!r}\n    err {self.stderr[-700:]!r}"
                f"\n    totals {str(self.totals)[:500]}"
            )


class Bench:
    def __init__(self, binaries, work):
        self.binaries = binaries
        self.work = work
        self.environment = {**os.environ, "TMPDIR": str(work), "XDG_CACHE_HOME": str(work / "cache")}
        self.numbers = itertools.count()

    def compile(self, source):
        flags = ["-std=c++20", "-O2", "-arch=native", f"-I{ROOT / 'gpu/include'}", "-lcuda"]
        subprocess.run(["nvcc", *flags, "-o", self.work / source.stem, source], check=True)

    def command(self, program):
        """`program` is a file in programs/ without its suffix, and its arguments."""
        file, *arguments = program.split()
        script = PROGRAMS / f"{file}.py"
        return [*([sys.executable, script] if script.exists() else [self.work / file]), *arguments]

    def start(self, program, flags=None, name=None):
        """`program` may be a command too. With no `flags` at all, it runs untraced."""
        command = self.command(program) if isinstance(program, str) else program
        if flags is None:
            return Run(self, command, None)
        trace = self.work / f"{name or next(self.numbers)}.smtrace"
        return Run(self, [self.binaries / "smscope-agent", "record", "-o", trace, *flags, "--", *command], trace)

    def record(self, program, way, *flags, option=""):
        return self.start(program, [*WAYS[way], *flags]).finish(option)

    @cache  # noqa: B019 (there is one bench)
    def untraced(self, program):
        result = self.start(program).finish()
        result.expect(result.status == 0, "the untraced program failed")
        return result

    def summarize(self, trace, option):
        command = [self.binaries / "smscope-summarize", trace, option]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


class Run:
    def __init__(self, bench, command, trace):
        self.bench = bench
        self.trace = trace
        self.errors = tempfile.TemporaryFile("w+", dir=bench.work)
        self.process = subprocess.Popen(
            ["timeout", "--kill-after=5", str(TIMEOUT_S), *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            text=True,
            env=bench.environment,
        )

    def next_line(self):
        line = self.process.stdout.readline()
        if not line:
            self.finish().expect(False, "the program ended early", Unsafe)
        return line

    def ask(self, line):
        print(line, file=self.process.stdin, flush=True)
        return self.next_line()

    def finish(self, option=""):
        stdout, _ = self.process.communicate()
        self.errors.seek(0)
        summary = self.bench.summarize(self.trace, option) if self.trace and self.trace.exists() else {}
        return Result(self.process.returncode, stdout, self.errors.read(), **summary)


def is_whole(launch):
    return launch["blocks"] == launch["grid"] and launch["dropped"] == 0


def length(launch):
    return launch["end"] - launch["start"]
