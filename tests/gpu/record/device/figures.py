"""Checks of times. Each has the GPU to itself."""

import json
import statistics
import struct
import subprocess
import time
from itertools import pairwise

from harness import WAYS, Unsafe, is_whole, length

EXAMPLE_TITLES = {
    "matmul": "PyTorch matmul in cuBLAS: fp32 2304, then bf16 4096",
    "attention": "PyTorch causal attention in cuDNN: bf16, 4 x 16 heads x 4096 x 128",
    "resnet18": "Three ResNet-18 training steps, batch 32",
}
EXAMPLES_WITH_TURNS = {"matmul": "6-pytorch-matmul", "attention": "7-pytorch-attention"}


def run_scenario(command, scenario, environment, options=()):
    """Does what `smscope run` does, as docs/agent-protocol.md describes. Returns the trace's bytes."""
    request, trace_frame, result, error = 2, 5, 6, 7
    payload = json.dumps({"op": "run", "scenario": scenario, **dict(options)}).encode()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["timeout", "30", *command], env=environment, **pipes) as agent:
        agent.stdin.write(b"\x89SMF" + struct.pack("<III", request, 1, len(payload)) + payload)
        agent.stdin.flush()
        trace, kind = b"", 0
        while kind != result:
            kind, _, size = struct.unpack("<4xIII", agent.stdout.read(16))
            payload = agent.stdout.read(size)
            if kind == error:
                raise Unsafe(payload)
            trace += payload if kind == trace_frame else b""
        # The agent kills its worker as it leaves, and the last records must have been fetched by then.
        time.sleep(0.1)
    return trace


def spin_agrees_with_run(bench):
    """The same scenario is run twice, and the second time the agent itself is recorded."""
    scenario = {"launches": [{"workload": "spin", "grid": 1057, "block": 256, "duration_us": 50}]}
    agent, probed, recorded = bench.binaries / "smscope-agent", bench.work / "run.smtrace", bench.work / "spin.smtrace"
    probed.write_bytes(run_scenario([agent], scenario, bench.environment))
    run_scenario([agent, "record", "-o", recorded, *WAYS["twins"], "--", agent], scenario, bench.environment)
    by_run = bench.summarize(probed, "--blocks")["launches"][0]
    by_record = [launch for launch in bench.summarize(recorded, "--blocks")["launches"] if launch["grid"] == 1057][-1]
    figures = f"run {length(by_run)} ns and {by_run['peak']} per SM; record {length(by_record)} and {by_record['peak']}"
    assert by_run["peak"] == by_record["peak"] and abs(length(by_record) / length(by_run) - 1) <= 0.01, figures
    return figures


def streams_overlap(bench):
    for way in ("twins", "hooks"):
        result = bench.record("basics streams", way)
        result.expect(result.launches[1]["start"] < result.launches[0]["end"], f"{way}: the streams were serialised")


def forked_graph(bench):
    result = bench.record("graphs forked", "twins")
    side = [launch for launch in result.launches if launch["smem"] == 1000]
    chain = [launch for launch in result.launches if launch["smem"] == 0]
    lengths = [length(launch) for launch in side]
    result.expect(len(side) == 10 and all(200_000 <= ns < 204_000 for ns in lengths), str(lengths))
    result.expect(all(5_000 <= length(launch) < 10_000 for launch in chain), "the chain's lengths")
    result.expect(not {launch["stream"] for launch in side} & {launch["stream"] for launch in chain}, "the branches")
    inferred = [length(launch) for launch in bench.record("graphs forked", "starts").launches if launch["smem"] == 1000]
    return f"the 200 us kernel took {min(lengths)} to {max(lengths)} ns; inferred from starts, {min(inferred)} to {max(inferred)}"


def dependent_launches(bench):
    """The first of the three chains waits for its twin to be made."""
    result = bench.record("features dependent", "twins")
    result.expect(result.stdout == bench.untraced("features dependent").stdout, "the results changed")
    links = [launch for launch in result.launches if launch["name"] == "link"]
    overlaps = [sum(b["start"] < a["end"] for a, b in pairwise(links[at : at + 20])) for at in (0, 20, 40)]
    result.expect(all(map(is_whole, links)) and overlaps[1:] == [19, 19], str(overlaps))
    return f"overlaps {overlaps}"


def warm_up(bench):
    """A chain that is skipped loads the twins, so the first that is recorded keeps its overlaps."""
    result = bench.record("features dependent", "twins", "--skip", "21", "--count", "21")
    overlaps = sum(b["start"] < a["end"] for a, b in pairwise(result.launches[1:]))
    result.expect(all(map(is_whole, result.launches)) and overlaps == 19, f"{overlaps} overlaps")


def late_dependent_launch(bench):
    """It has no twin, and is issued half a second after its stream's last kernel."""
    result = bench.record("features late-dependent", "twins")
    launch = result.launches[-1]
    result.expect(launch["detail"] == "on_demand" and length(launch) < 10_000_000, str(launch))
    return f"{length(launch)} ns"


def graph_launch_pauses(bench):
    """What CUPTI costs each of a graph's 601 nodes lies within the pause that is logged for its launch."""
    result = bench.record("graphs forked", "twins+cupti")
    long_pauses = [pause for pause in result.pauses if pause > 601 * 200]
    result.expect(len(long_pauses) >= 8, f"pauses of {result.pauses} ns")
    return f"{statistics.median(long_pauses) / 601:.0f} ns a node"


def block_times(bench):
    """Blocks of 20 to 60 µs, against the times that they took themselves."""
    lines = []
    for way in ("twins", "hooks", "starts"):
        result = bench.record("basics uneven", way, option="--blocks")
        truth = iter([[int(word) for word in line.split()[1:]] for line in result.stdout.splitlines()[:-1]])
        errors_by_size = []
        for launch in result.launches:
            pairs = [(row, next(truth)) for row in launch["rows"]]
            result.expect(all(row[1] == true[0] for row, true in pairs), "a block's SM is wrong")
            errors = sorted(abs(row[3] - row[2] - (true[2] - true[1])) for row, true in pairs)
            errors_by_size.append(
                f"{launch['threads']}: {statistics.median(errors):.0f}/{errors[len(errors) * 9 // 10]}"
            )
        lines.append(f"\n  {way}: {', '.join(errors_by_size)}")
    return "error of a block's length in ns, by threads: median/90%" + "".join(lines)


def baseline(bench):
    result = bench.record("basics spin", "twins", "--baseline")
    result.expect(all(launch["unprobed"] for launch in result.launches), "no baseline")
    return str([(length(launch), launch["unprobed"]) for launch in result.launches])


def probe_header(bench):
    subprocess.run([bench.work / "saxpy"], cwd=bench.work, check=True, timeout=20, stdout=subprocess.DEVNULL)
    path = bench.work / "probed.csv"
    ratio = subprocess.run([bench.work / "probed", path], check=True, timeout=20, stdout=subprocess.PIPE, text=True)
    lines = [line for line in path.read_text().splitlines()[1:] if not line.startswith("#")]
    rows = [[int(cell) for cell in line.split(",")] for line in lines]
    assert len(rows) == 500 and all(400_000 <= row[4] - row[3] < 420_000 for row in rows), rows[:3]
    return f"vector add with the probe: {ratio.stdout.strip()}"


def examples(bench):
    """Leaves the built-in recordings in the work folder. One at a time, so that none says that the GPU was shared."""
    for name, title in EXAMPLE_TITLES.items():
        flags = ["--profiler-range", "--title", title, *(WAYS["loops"] if name in EXAMPLES_WITH_TURNS else ())]
        result = bench.start(f"pytorch {name}", flags, EXAMPLES_WITH_TURNS.get(name, name)).finish()
        result.expect(result.status == 0 and result.totals and "shared" not in result.stderr, name)
        has_turns = any(launch["turns"] > launch["grid"] for launch in result.launches)
        result.expect(has_turns == (name in EXAMPLES_WITH_TURNS), f"the turns of {name}")
    files = [bench.work / f"{file}.smtrace" for file in EXAMPLES_WITH_TURNS.values()]
    return "for resources/recordings: " + ", ".join(f"{file} ({file.stat().st_size >> 10} KiB)" for file in files)


CHECKS = (
    spin_agrees_with_run,
    streams_overlap,
    forked_graph,
    dependent_launches,
    warm_up,
    late_dependent_launch,
    graph_launch_pauses,
    block_times,
    baseline,
    probe_header,
)
