#!/usr/bin/env python3
"""Checks `record` and the one-header probe on a real GPU, and prints what they cost.

    cmake --build --preset agent --target smscope-agent smscope-summarize
    python3 tests/gpu/record/device/check.py build/agent/bin [--keep DIR] [PART...]

Needs nvcc, PyTorch, torchvision and Triton. It takes about two minutes.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import behaviour
import figures
from harness import HERE, Bench, Run

PARTS = ("behaviour", "small", "kernel-times", "training", "examples")


def passes(name: str, check: Callable[[], None]) -> bool:
    start = time.perf_counter()
    try:
        check()
    except Exception as error:
        print(f"FAILED {name}: {type(error).__name__} {error}", flush=True)
        return False
    print(f"ok {name} ({time.perf_counter() - start:.0f} s)", flush=True)
    return True


def start_timed_runs(bench: Bench, parts: list[str]) -> list[tuple[Callable[[dict[str, Run]], None], dict[str, Run]]]:
    timed: list[tuple[Callable[[dict[str, Run]], None], dict[str, Run]]] = []
    if "kernel-times" in parts:
        timed.append((figures.kernel_times, figures.warm_up(bench, "kernel-times", ["auto", "starts", "blocks"])))
    if "training" in parts:
        timed.append((figures.training, figures.warm_up_training(bench)))
    return timed


def run_parts(bench: Bench, parts: list[str]) -> bool:
    timed = start_timed_runs(bench, parts)
    sources = [HERE / "programs.cu", HERE / "probed.cu", HERE.parents[3] / "gpu/include/example/saxpy.cu"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda source: bench.compile(source.stem, source), sources))
        checks = behaviour.checks() if "behaviour" in parts else {}
        outcomes = list(pool.map(lambda name: passes(name, partial(checks[name], bench)), checks))
    for _, runs in timed:
        for run in runs.values():
            run.next_line()
    outcomes += [passes(measure.__name__, partial(measure, runs)) for measure, runs in timed]
    if "small" in parts:
        small = (figures.spin_and_streams, figures.inferred_ends, figures.exit_hook_cost, figures.probe_header)
        outcomes += [passes(measure.__name__, partial(measure, bench)) for measure in small]
    if "examples" in parts:
        outcomes.append(passes("examples", partial(figures.examples, bench)))
    return all(outcomes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binaries", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--keep", type=Path, help="leave the traces in this folder")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.keep or Path(scratch)).resolve()
        work.mkdir(exist_ok=True)
        return 0 if run_parts(Bench(arguments.binaries.resolve(), work), arguments.parts or list(PARTS)) else 1


if __name__ == "__main__":
    sys.exit(main())
