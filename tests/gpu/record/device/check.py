#!/usr/bin/env python3
"""Checks `record` and the one-header probe on a real GPU, and prints what they cost.

    cmake --build --preset agent --target smscope-agent smscope-summarize
    python3 tests/gpu/record/device/check.py build/agent/bin [--keep DIR] [PART...]

Needs a Hopper GPU or later, nvcc, PyTorch, torchvision, Triton, JAX, CuPy and numba-cuda. The part `inside`
checks warps, turns and phases; it needs only nvcc, PyTorch, Triton and run-iket.
"""

import argparse
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import behaviour
import figures
import inside
import results
import table
from harness import PROGRAMS, ROOT, WAYS, Bench, Unsafe

PARTS = ("behaviour", "frameworks", "libraries", "times", "table")
EXTRA_PARTS = ("inside", "examples")


def passes(name, check, stops_at=()):
    start = time.perf_counter()
    try:
        finding = check()
    except Exception as error:
        print(f"FAILED {name}: {type(error).__name__} {error}", flush=True)
        if isinstance(error, stops_at):
            sys.exit("Stopped, since the checks that follow are no safer.")
        return False
    print(f"ok {name}, {time.perf_counter() - start:.0f} s{f': {finding}' if finding else ''}", flush=True)
    return True


def self_test(bench, way):
    """It runs once for each way, and measures the cost, so it has the GPU to itself."""
    result = bench.record("basics spin", way)
    costs = [note for note in result.notes if "recording costs" in note]
    result.expect(result.status == 0 and costs, "the self-test failed", Unsafe)
    return costs[0]


def compile_programs(bench, parts):
    sources = [*PROGRAMS.glob("*.cu"), ROOT / "gpu/include/example/saxpy.cu"]
    if parts.isdisjoint(PARTS):
        sources = [source for source in sources if source.stem in inside.SOURCES]
    with ThreadPoolExecutor() as pool:
        list(pool.map(bench.compile, sources))


def check_inside(bench, only):
    checks = {f"self-test ({way})": partial(self_test, bench, way) for way in ("warps", "loops")}
    checks |= {check.__name__: partial(check, bench) for check in inside.CHECKS if re.search(only, check.__name__)}
    return [passes(name, check, stops_at=Unsafe) for name, check in checks.items()]


def run_parts(bench, parts, arguments):
    compile_programs(bench, parts)
    ways = ("twins",) if parts.isdisjoint(PARTS) else [way for way in WAYS if way != "kernels"]
    outcomes = [passes(f"self-test ({way})", partial(self_test, bench, way)) for way in ways]
    if not outcomes[0]:
        return False
    if "inside" in parts:
        outcomes += check_inside(bench, arguments.only)

    shared = {
        **({"libraries": results.libraries} if "libraries" in parts else {}),
        **(results.framework_checks() if "frameworks" in parts else {}),
        **(behaviour.checks() if "behaviour" in parts else {}),
    }
    alone = [*(figures.CHECKS if "times" in parts else ()), *((figures.examples,) if "examples" in parts else ())]
    with ThreadPoolExecutor(12) as pool:
        wanted = [name for name in shared if re.search(arguments.only, name)]
        outcomes += pool.map(lambda name: passes(name, partial(shared[name], bench)), wanted)
    for check in alone:
        if re.search(arguments.only, check.__name__):
            outcomes.append(passes(check.__name__, partial(check, bench)))
    if "table" in parts:
        outcomes.append(passes("table", partial(table.measure, table.warm_up(bench, arguments.beside))))
    print(f"{sum(outcomes)} of {len(outcomes)} passed")
    return all(outcomes)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binaries", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (the default), inside, examples")
    parser.add_argument("--keep", type=Path, help="leave the traces in this folder")
    parser.add_argument("--only", default="", metavar="REGEX", help="run only the checks whose names match")
    parser.add_argument("--beside", action="append", default=[], choices=WAYS, help="another column for the table")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - {*PARTS, *EXTRA_PARTS}:
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.keep or Path(scratch)).resolve()
        work.mkdir(exist_ok=True)
        bench = Bench(arguments.binaries.resolve(), work)
        return 0 if run_parts(bench, set(arguments.parts or PARTS), arguments) else 1


if __name__ == "__main__":
    sys.exit(main())
