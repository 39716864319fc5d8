#!/usr/bin/env python3
"""Compiles each source and each header by itself, or those under the paths named.

The build compiles many files as one unit, which hides a missing include. This needs a configured build/release,
and builds nothing.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compile_database import ROOT, Target, targets_under


def target_near(header: Path, targets: list[Target]) -> Target:
    """The target with a source nearest to the header: beside it under the same name, if there is one."""

    def nearness(target: Target) -> int:
        return max(len(os.path.commonprefix([header, source])) for source in target.sources)

    return max(targets, key=nearness)


def compiles(file: Path, target: Target) -> bool:
    command = [target.compiler, *target.flags, "-fsyntax-only", "-Werror", "-x", "c++", "-"]
    result = subprocess.run(command, input=f'#include "{file}"\n', capture_output=True, text=True, check=False)
    if result.returncode != 0:
        errors = [line for line in result.stderr.splitlines() if "error" in line]
        print("\n    ".join([f"{file} does not compile alone:", *errors[:5]]).replace(f"{ROOT}/", ""), flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], metavar="PATH")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    targets = targets_under([ROOT])
    files = {source: target for target in targets for source in target.sources}
    for folder in {source.parent for source in files} | {ROOT / "tests" / "support"}:
        for header in folder.glob("*.h"):
            # A source includes its own header first, so compiling the source covers that.
            if header.with_suffix(".cpp") not in files:
                files[header] = target_near(header, targets)
    wanted = [file for file in sorted(files) if any(file.is_relative_to(path.resolve()) for path in arguments.paths)]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda file: compiles(file, files[file]), wanted))
    print(f"{results.count(True)} of {len(results)} files compile alone.")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
