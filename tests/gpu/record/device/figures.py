"""Measurements. Each has the GPU to itself."""

import statistics
import subprocess
import time
from collections import Counter
from typing import Any

from harness import Bench, Result, Run, expect, is_whole, pytorch

TRAINING_TURNS = 5
EXAMPLE_TITLES = {
    "matmul": "PyTorch matmul in cuBLAS: fp32 2304, then bf16 4096",
    "attention": "PyTorch causal attention in cuDNN: bf16, 4 x 16 heads x 4096 x 128",
    "resnet18": "Three ResNet-18 training steps, batch 32",
}


def length(launch: dict[str, Any]) -> int:
    return int(launch["end"] - launch["start"])


def warm_up(bench: Bench, program: str, details: list[str], *flags: str) -> dict[str, Run]:
    return {
        name: bench.start(
            f"{program}-{name}", pytorch(program), None if "untraced" in name else ["--detail", name, *flags]
        )
        for name in ["untraced", *details, "untraced again"]
    }


def take_turns(runs: dict[str, Run]) -> dict[str, Result]:
    for name, run in runs.items():
        start = time.perf_counter()
        run.run_to_end()
        if run.trace and run.trace.exists():
            print(f"  {name}: {time.perf_counter() - start:.1f} s to a trace of {run.trace.stat().st_size >> 20} MiB")
    return {name: run.finish() for name, run in runs.items()}


def print_ratios(results: dict[str, Result]) -> None:
    plain = results["untraced"].printed()
    print("  untraced, ms:", ", ".join(f"{name} {ms:.3f}" for name, ms in plain.items()))
    for detail, result in list(results.items())[1:]:
        expect(result.status == 0, result, detail)
        print(f"  {detail}:", ", ".join(f"{name} {ms / plain[name]:.3f}x" for name, ms in result.printed().items()))


def kernel_times(runs: dict[str, Run]) -> None:
    print_ratios(take_turns(runs))


def costliest(result: Result) -> list[tuple[str, int]]:
    totals: Counter[str] = Counter()
    for launch in result.launches:
        if not launch["distorted"]:
            totals[launch["tags"].get("full_name", launch["name"])] += length(launch)
    return totals.most_common(7)


def warm_up_training(bench: Bench) -> dict[str, Run]:
    """At batch 32 the host sets a step's time, and varies; so several runs of each kind take turns."""
    flags = {
        "untraced": None,
        "auto": ["--profiler-range", "--max-blocks", "1000000000"],
        "kernels": ["--profiler-range", "--detail", "kernels"],
    }
    plan = [(kind, "training", turn) for turn in range(TRAINING_TURNS) for kind in ("untraced", "auto")]
    plan += [("kernels", "training", 0), ("untraced", "training-128", 0), ("auto", "training-128", 0)]
    return {
        f"{program} {kind} {turn}": bench.start(f"{program}-{kind}-{turn}", pytorch(program), flags[kind])
        for kind, program, turn in plan
    }


def training(runs: dict[str, Run]) -> None:
    step_ms: dict[tuple[str, str], list[float]] = {}
    for name, run in runs.items():
        run.resume()
        program, kind, _ = name.split()
        step_ms.setdefault((program, kind), []).append(float(run.next_line()))
        time.sleep(0.2)
    for (program, kind), times in step_ms.items():
        ratio = statistics.median(times) / statistics.median(step_ms[program, "untraced"])
        print(f"  {program}, {kind}: {times} ms a step, {ratio:.3f}x")
    kept = {detail: runs.pop(f"training {detail} 0") for detail in ("auto", "kernels")}
    for run in runs.values():
        run.abandon()
    results = take_turns(kept)
    auto = results["auto"]
    print(" ", auto.stderr.strip().replace("\n", "\n  "))
    for detail in ("auto", "kernels"):
        short = {launch["tags"].get("full_name", launch["name"]): launch["name"] for launch in results[detail].launches}
        print(
            f"  {detail}:", ", ".join(f"{short[name][:44]} {ns / 1e6:.1f}" for name, ns in costliest(results[detail]))
        )
    ours, cupti = ({name for name, _ in costliest(results[detail])[:5]} for detail in ("auto", "kernels"))
    expect(len(auto.launches) >= 20_000 and all(map(is_whole, auto.launches)), auto, "20,000 whole launches")
    expect(ours == cupti, auto, "the five costliest kernels differ")


def examples(bench: Bench) -> None:
    """One at a time, so that no trace says that the GPU was shared."""
    for name, title in EXAMPLE_TITLES.items():
        result = bench.record(name, pytorch(name), "--profiler-range", "--title", title)
        expect(result.status == 0 and result.launches and "shared" not in result.stderr, result, name)


def spin_and_streams(bench: Bench) -> None:
    for detail in ("auto", "starts", "kernels"):
        launches = bench.record("spin", bench.program("spin"), "--detail", detail, blocks=True).launches
        print(f"  spin, {detail}:", [(launch["peak"], length(launch), launch["regs"]) for launch in launches])
    result = bench.record("streams", bench.program("streams"), "--detail", "blocks")
    expect(result.launches[1]["start"] < result.launches[0]["end"], result, "the streams were serialised")


def inferred_ends(bench: Bench) -> None:
    """Blocks of 20 to 60 µs, against the times that they took themselves."""
    for detail in ("blocks", "starts"):
        result = bench.record("uneven", bench.program("uneven"), "--detail", detail, blocks=True)
        truth = iter([[int(word) for word in line.split()[1:]] for line in result.stdout.splitlines()[:-1]])
        for launch in result.launches:
            pairs = [(row, next(truth)) for row in launch["rows"]]
            expect(all(row[1] == true[0] for row, true in pairs), result, "a block's SM is wrong")
            errors = sorted(abs(row[3] - row[2] - (true[2] - true[1])) for row, true in pairs)
            span = max(true[2] for _, true in pairs) - min(true[1] for _, true in pairs)
            print(
                f"  {detail}, {launch['threads']} threads: a block's length is off by {statistics.median(errors):.0f} ns"
                f" (median), {errors[len(errors) * 9 // 10]} ns (90%); the span by {length(launch) - span} ns"
            )


def exit_hook_cost(bench: Bench) -> None:
    """Nanoseconds added to blocks of 10 µs, from --baseline; a star marks launches flagged as distorted."""
    for detail in ("blocks", "starts"):
        result = bench.record("shapes", bench.program("shapes"), "--detail", detail, "--baseline")
        expect(all(launch["unprobed"] for launch in result.launches), result, "no baseline")
        costs = (
            f"{k['grid']}x{k['threads']} {k['probed'] - k['unprobed']:+}{'*' * k['distorted']}"
            for k in result.launches[4::5]
        )
        print(f"  {detail}:", ", ".join(costs))


def probe_header(bench: Bench) -> None:
    subprocess.run([bench.work / "saxpy"], cwd=bench.work, check=True, timeout=20)
    path = bench.work / "probed.csv"
    ratio = subprocess.run([bench.work / "probed", path], check=True, timeout=20, stdout=subprocess.PIPE, text=True)
    print(f"  vector add with the probe: {ratio.stdout.strip()}")
    lines = path.read_text().splitlines()[1:]
    print(" ", "\n  ".join(line for line in lines if line.startswith("#")))
    rows = [[int(cell) for cell in line.split(",")] for line in lines if not line.startswith("#")]
    assert len(rows) == 500 and all(400_000 <= row[4] - row[3] < 420_000 for row in rows), rows[:3]
