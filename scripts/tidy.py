#!/usr/bin/env python3
"""Runs clang-tidy over the project, or over the folders and files named.

Nearly all of clang-tidy's time goes on library headers, so each target's sources are checked as one unit.
It needs a configured build/release, and builds nothing.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compile_database import ROOT, Target, targets_under


def check(target: Target, options: list[str]) -> bool:
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / f"{target.name}.cpp"
        file.write_text("".join(f'#include "{source}"\n' for source in target.sources), encoding="utf-8")
        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *options, str(file), "--"]
        command += [*target.flags, "-Wno-unknown-warning-option", "-fno-caret-diagnostics"]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    verdict = "clean" if result.returncode == 0 else "FAILED"
    summary = f"{target.name}: {len(target.sources)} files, {verdict}, {time.monotonic() - started:.0f} s"
    print(result.stdout.replace(f"{ROOT}/", "") + summary, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --fix, go to clang-tidy.")
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], metavar="PATH")
    parser.add_argument("--jobs", type=int, default=1)
    arguments, options = parser.parse_known_args()
    targets = targets_under([path.resolve() for path in arguments.paths])
    if not targets:
        parser.error("the build has no source there")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        return 0 if all(list(pool.map(lambda target: check(target, options), targets))) else 1


if __name__ == "__main__":
    sys.exit(main())
