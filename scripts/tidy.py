#!/usr/bin/env python3
"""Runs clang-tidy over the project, or over the folders and files named.

Nearly all of clang-tidy's time goes on library headers, so each target's sources are checked as one unit.
It needs a configured build/release, and builds nothing.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"


@dataclass
class Unit:
    target: str
    flags: list[str]
    sources: list[Path] = field(default_factory=list)


def sources_in(file: Path) -> list[Path]:
    """The project's own sources that a compiled file stands for."""
    files = [file]
    if file.parent.name == "Unity":
        files = [Path(name) for name in re.findall(r'#include "(.+)"', file.read_text(encoding="utf-8"))]
    return [path.resolve() for path in files if not path.resolve().is_relative_to(ROOT / "build")]


def flags_in(command: str) -> list[str]:
    words = shlex.split(command)
    return [
        word
        for before, word in zip(words, words[1:], strict=False)
        if before == "-isystem" or re.match(r"-(D|I|isystem|std=|fPIC|W(?!error|l,|invalid-pch))", word)
    ]


def units_under(folders: list[Path]) -> list[Unit]:
    units: dict[str, Unit] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text(encoding="utf-8")):
        target = re.findall(r"CMakeFiles/([^/]+)\.dir/", entry["command"])[-1]
        for source in sources_in(Path(entry["file"])):
            if any(source.is_relative_to(folder) for folder in folders):
                units.setdefault(target, Unit(target, flags_in(entry["command"]))).sources.append(source)
    return sorted(units.values(), key=lambda unit: -len(unit.sources))


def check(unit: Unit, options: list[str]) -> bool:
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / f"{unit.target}.cpp"
        file.write_text("".join(f'#include "{source}"\n' for source in unit.sources), encoding="utf-8")
        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *options, str(file), "--"]
        command += [*unit.flags, "-Wno-unknown-warning-option", "-fno-caret-diagnostics"]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    verdict = "clean" if result.returncode == 0 else "FAILED"
    summary = f"{unit.target}: {len(unit.sources)} files, {verdict}, {time.monotonic() - started:.0f} s"
    print(result.stdout.replace(f"{ROOT}/", "") + summary, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --fix, go to clang-tidy.")
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], metavar="PATH")
    parser.add_argument("--jobs", type=int, default=1)
    arguments, options = parser.parse_known_args()
    units = units_under([path.resolve() for path in arguments.paths])
    if not units:
        parser.error("the build has no source there")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        return 0 if all(list(pool.map(lambda unit: check(unit, options), units))) else 1


if __name__ == "__main__":
    sys.exit(main())
