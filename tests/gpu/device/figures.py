#!/usr/bin/env python3
"""Measures, on the GPU present, every figure that the docs give for `run`, `sweep` and `validate`.

Usage: figures.py SMSCOPE OUT [SECTION...]

Traces, sweeps and screenshots go to the folder OUT; OUT/recordings can replace resources/recordings.
"""

import csv
import json
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "resources/examples"
STYLES = ROOT / "tests/data/kernels/styles.cu"
SAXPY = ROOT / "resources/kernels/saxpy.json"
SMSCOPE = str(Path(sys.argv[1]).resolve())
OUT = Path(sys.argv[2]).resolve()
HARNESS = """#include <cstdlib>
__global__ void twice(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }
int main(int, char** argv) {
    float* x;
    cudaMalloc(&x, 4 << 24);
    twice<<<(1 << 24) / atoi(argv[1]), atoi(argv[1])>>>(x);
    return cudaDeviceSynchronize();
}"""


def smscope(*args, script=None):
    done = subprocess.run([SMSCOPE, *map(str, args)], input=script, capture_output=True, text=True, cwd=OUT)
    if done.returncode != 0:
        raise RuntimeError(f"smscope {' '.join(map(str, args))}\n{done.stdout}{done.stderr}")
    return done.stdout


def run(scenario, *options, path="run.smtrace"):
    """Runs a scenario, given as a dict, and returns its report."""
    (OUT / "scenario.json").write_text(json.dumps(scenario))
    smscope("run", "scenario.json", *options, "-o", path)
    return json.loads(smscope("report", path, "--json"))


def one_by_one(launches, knobs=None):
    """Times each launch alone, in one process, since starting the GPU takes longer than they do."""
    named = [{"name": name, **launch} for name, launch in launches.items()]
    return run({"knobs": knobs or {}, "launches": named}, "--repeats", 21)["launches"]


def show_times(launches):
    for launch in launches:
        print(
            f"  {launch['name']:28} {launch['unprobed_ns'] / 1000:9.1f} us"
            f"  probe {launch['probed_ns'] / launch['unprobed_ns']:.3f}x"
            f"  regs {launch.get('unprobed_regs')} -> {launch['regs']}, {launch.get('local_bytes')} B local"
            f"  {launch['blocks_per_sm']} per SM, {launch['blocks']} blocks  {launch.get('result', '')}",
            *launch["notes"],
        )


def example(prefix):
    return json.loads(next(EXAMPLES.glob(f"{prefix}-*.json")).read_text())


def probe():
    workloads = {name: {"workload": name} for name in ("gemm", "vector-add", "reduction", "mandelbrot")}
    show_times(one_by_one({**workloads, "vector-add, 64M": {"workload": "vector-add", "size": 1 << 26}}))


def triton_ptx():
    import torch
    import triton
    import triton.language as tl

    globals()["tl"] = tl

    @triton.jit
    def add(x, y, out, n, BLOCK: tl.constexpr):
        i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(out + i, tl.load(x + i, mask=i < n) + tl.load(y + i, mask=i < n), mask=i < n)

    x = torch.ones(1024, device="cuda")
    (OUT / "triton_add.ptx").write_text(add[(1,)](x, x, x, 1024, BLOCK=1024).asm["ptx"])


def kernel_files():
    subprocess.run([sys.executable, __file__, SMSCOPE, OUT, "triton_ptx"], check=True)
    file = {"workload": str(STYLES), "grid": "ceil(n / block)", "args": ["float[n]=random", "out float[n]", "int=n"]}
    launches = {kernel: {**file, "kernel": kernel} for kernel in ("early_return", "several_exits", "device_call")}
    launches["template"] = {**file, "kernel": "scaled<float, 4>", "grid": "ceil(n / block / 4)"}
    image = ["{int=4096, float[n + 8]=random, float=0.25}", "out float[n + 8]"]
    launches["2D blocks"] = {**file, "kernel": "blur_2d", "grid": [256, 256], "block": [16, 16], "args": image}
    add = ["float[n + 8]=random", "float[n + 8]=iota", "out float[n + 8]", "int=n + 8", "uint64=0", "uint64=0"]
    launches["Triton"] = {"workload": str(OUT / "triton_add.ptx"), "block": 128, "grid": 16384, "args": add}
    show_times(one_by_one(launches, {"n": (1 << 24) - 8}))


def window():
    turns = "".join(f"set duration_us {20 + step / 10}\n" for step in range(41))
    knobs = ["--grid", 100000, "--block", 128, "--duration-us", 19]
    print(smscope(*knobs, "--script", "-", script=f"target gpu\n{turns}expect source measured\nprint latency\n"))
    script = """target gpu
        set workload gemm
        drag block 128 512 6
        drag smem 0 64K 8
        expect source measured
        expect text correct
        print summary
        screenshot window-gemm.png
        open {saxpy}
        press Compile and run
        expect source measured
        set ITEMS 4
        expect text correct
        screenshot window-kernel.png
        open {nine_on_five}
        expect source measured
        select 1008
        screenshot window.png
        """
    print(smscope("--script", "-", script=script.format(saxpy=SAXPY, nine_on_five=next(EXAMPLES.glob("04-*.json")))))
    smscope("run", "--workload", "gemm", "-o", "gemm.png")


def faults():
    fault = ["--workload", STYLES, "--kernel", "out_of_bounds", "--arg", "float[4]"]
    script = """expect error faulted
        screenshot window-fault.png
        set workload spin
        expect source measured
        """
    smscope(*fault, "--script", "-", script=script)
    print("  The window carried on after a fault.")
    for args in (fault, ["--grid", 1, "--duration-us", 3e6, "--timeout", 0.5], ["--smem", "300K"]):
        try:
            smscope("run", *args, "-o", "never.smtrace")
            print("  NO ERROR for", *args)
        except RuntimeError as error:
            print(" ", str(error).splitlines()[-1])


def findings():
    for prefix, kind in (("10", "tail"), ("04", "tail"), ("12", "carveout_conflict"), ("11", "queued_behind")):
        scenario = example(prefix)
        before = run(scenario)
        change = next(finding["change"] for finding in before["findings"] if finding["kind"] == kind)
        if not change:
            print(f"  {scenario['title']}: {kind} offers no change")
            continue
        for knob in change["knobs"]:
            scenario["launches"][knob["launch"]][knob["knob"]] = knob["value"] or None
        first, second = (max(one["end_ns"] for one in report["launches"]) for report in (before, run(scenario)))
        print(
            f"  {scenario['title']}: {kind}, '{change['label']}' was to gain {change['predicted_gain_ns']} ns,"
            f" and gained {first - second} of {first}"
        )


def sweep():
    began = time.monotonic()
    over = ["--over", "block=64:640:64", "--over", "smem=0:108K:12K"]
    print(smscope("sweep", "--workload", "gemm", *over, "-o", "gemm-sweep.png", "-o", "gemm-sweep.csv"), end="")
    print(f"  100 points in {time.monotonic() - began:.1f} s")
    print(smscope("sweep", SAXPY, "--over", "ITEMS=1,2,4,8", "--over", "block=128,256,512", "-o", "saxpy.png"), end="")
    tree = ["--workload", STYLES, "--kernel", "tree_sum", "--knob", "n=4000000", "--grid", "ceil(n / block)"]
    tree += ["--smem", "4 * block", "--arg", "uint[n]=random", "--arg", "out uint[1]", "--arg", "int=n"]
    print(smscope("sweep", *tree, "--over", "block=128:1152:128", "-o", "tree.png", "-o", "tree.csv"), end="")
    (OUT / "harness.cu").write_text(HARNESS)
    subprocess.run(["nvcc", "-arch=native", "harness.cu", "-o", "harness"], cwd=OUT, check=True)
    over = ["--over", "block=32,256,2048", "--repeats", 1, "-o", "harness.csv"]
    print(smscope("sweep", *over, "--", "./harness", "{block}"), (OUT / "harness.csv").read_text())


def model():
    result = json.loads(smscope("validate", "--count", 1000, "--json"))
    (OUT / "validate.json").write_text(json.dumps(result))
    errors = sorted(case["error"] for case in result["cases"])
    print(f"  seed {result['seed']}: {result['within_tolerance']} of {len(errors)}, median {errors[500]:.2%}")


def recordings():
    (OUT / "recordings").mkdir(exist_ok=True)
    workloads = {
        "spin": {"grid": 3000, "duration_us": 10, "jitter_us": 80},
        "vector-add": {"size": 1 << 22},
        "gemm": {},
        "reduction": {"size": 1 << 22},
        "mandelbrot": {},
    }
    scenarios = {
        f"{number}-{name}": {"title": name, "launches": [{"name": name, "workload": name, **knobs}]}
        for number, (name, knobs) in enumerate(workloads.items(), 1)
    }
    for name, scenario in scenarios.items():
        if scenario.get("device", "h200") == "h200":
            for launch in run(scenario, path=f"recordings/{name}.smtrace")["launches"]:
                print(
                    f"  {name} {launch['name']}: {launch['start_ns']} to {launch['end_ns']} ns on"
                    f" {launch['sms_used']} SMs, peak {launch['peak_blocks_per_sm']}"
                )


def examples():
    scratch, pairs, heavy = (example(prefix)["launches"][0] for prefix in ("01", "06", "09"))
    launches = {
        "per-sm": scratch,
        "claimed": {**scratch, "variant": "claimed"},
        "per-sm, 120 KiB": {**scratch, "smem": 122880},
        **{launch["name"]: launch for launch in example("03")["launches"] + example("08")["launches"]},
        "shares, 1056": {**example("03")["launches"][0], "grid": 1056},
        "empty blocks": {"grid": 1000000, "block": 32, "duration_us": 0},
        **{f"cap {cap}": {**heavy, "regs": cap} for cap in (32, 40, 48, 64)},
        **{f"tile {tile}": {**pairs, "tile": tile} for tile in (32, 1024, 4096)},
    }
    for way in ("plain", "prefetched", "tiled", "constant"):
        launches |= {variant: {**pairs, "variant": variant} for variant in (way, f"{way}-branchless")}
    show_times(one_by_one({name: {**launch, "name": name} for name, launch in launches.items()}))
    over = "smem=0,30K,36K,44K,54K,72K,110K,200K"
    smscope("sweep", next(EXAMPLES.glob("05-*.json")), "--over", over, "-o", "chase.csv", "-o", "chase.png")
    with (OUT / "chase.csv").open() as table:
        print("  chase:", [(row["blocks_per_sm"], row["median_ns"]) for row in csv.DictReader(table)])
    nine, cluster = example("04")["launches"][0], example("13")["launches"][0]
    early = {"grid": 8448, "block": 256, "early_exit": True}
    launches = [nine, {**nine, "early_exit": True}, early, {**early, "jitter_us": 60}]
    launches += [{**early, "jitter_us": 60, "early_exit": False}, {**early, "grid": 2112, "block": 1024, "jitter_us": 60}]
    launches += [{**cluster, "cluster": size} for size in (1, 2, 4, 8, 16)]
    for launch in run({"launches": [{**launch, "name": f"k{i}"} for i, launch in enumerate(launches)]})["launches"]:
        span = launch["end_ns"] - launch["start_ns"]
        print(f"  {launches[launch['index']]}: {span} ns on {launch['sms_used']} SMs, peak {launch['peak_blocks_per_sm']}")


def main():
    OUT.mkdir(parents=True, exist_ok=True)
    sections = [probe, kernel_files, window, faults, findings, sweep, model, recordings, examples]
    failed = False
    for section in [globals()[name] for name in sys.argv[3:]] or sections:
        print(section.__name__, flush=True)
        try:
            section()
        except (RuntimeError, KeyError, StopIteration, subprocess.CalledProcessError) as error:
            print("  FAILED:", repr(error), flush=True)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
