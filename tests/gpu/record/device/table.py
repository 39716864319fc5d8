"""What recording costs, at the defaults. Runs warm up together, and then take turns on the GPU."""

import statistics
from concurrent.futures import ThreadPoolExecutor

from harness import WAYS

TURNS = 10

# For each program, what it times and the most that twins should cost it.
TARGETS = {
    "pytorch timed-operations": {
        **dict.fromkeys(["matmul bf16", "matmul fp32", "attention"], 1.01),
        **dict.fromkeys(["add", "softmax", "layer norm", "sum", "convolution", "sort", "transpose"], 1.08),
    },
    "timed": {"add1": 1.25, "add4": None, "empty launches": None},
    "pytorch timed-decode": {"graph decode": 1.2, "eager decode": 1.25},
    "pytorch timed-decode-in-range": {"graph in range": None},
    "pytorch timed-training": {"ResNet-18 step": 1.25},
}


def warm_up(bench, ways):
    """Twice untraced, since a process can be slow for its whole life."""
    all_runs = {}
    for program in TARGETS:
        filters = ["--profiler-range"] if program.endswith("in-range") else []
        plan = [("untraced", None), ("untraced", None), *((way, WAYS[way] + filters) for way in ["twins", *ways])]
        all_runs[program] = [(way, bench.start(program, flags)) for way, flags in plan]
    return all_runs


def take_turns(runs, name):
    """The median for each way, in microseconds."""
    samples = {}
    for turn in range(TURNS):
        for way, run in runs if turn % 2 == 0 else reversed(runs):
            samples.setdefault(way, []).append(float(run.ask(name)))
    return {way: statistics.median(times) for way, times in samples.items()}


def check_ending(program, runs):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda entry: (entry[0], entry[1].finish("--totals")), runs))
    for way, result in results:
        result.expect((result.status, result.stdout) == (0, results[0][1].stdout), f"{program} ({way}) changed")
        if way == "twins":
            print(f"  {program}: {result.totals}, {result.stderr.splitlines()[-1]}")
            result.expect(not any("Dropped" in note or "Unrecorded" in note for note in result.notes), "losses")


def measure(all_runs):
    for runs in all_runs.values():
        for _, run in runs:
            run.next_line()
    missed = []
    for program, runs in all_runs.items():
        for name, target in TARGETS[program].items():
            times = take_turns(runs, name)
            plain = times.pop("untraced")
            ratios = "  ".join(f"{way} {time / plain:.3f}x" for way, time in times.items())
            print(f"  {name:16}{plain:9.1f} us  {ratios}  (target {target})", flush=True)
            if target and round(times["twins"] / plain, 2) > target:
                missed.append(name)
    with ThreadPoolExecutor() as pool:
        list(pool.map(check_ending, all_runs, all_runs.values()))
    assert not missed, f"over their targets: {missed}"
