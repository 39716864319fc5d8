"""Checks of what is recorded. They share the GPU, so none depends on exact times."""

import signal
import sys
from collections.abc import Callable
from functools import partial

from harness import Bench, Result, expect, is_whole, pytorch

DETAILS = ("auto", "blocks", "starts", "kernels")


def record_unchanged(bench: Bench, program: str, detail: str, count: int) -> Result:
    plain = bench.start("plain", bench.program(program), None).finish()
    result = bench.record(f"{program}-{detail}", bench.program(program), "--detail", detail)
    expect((result.status, result.stdout) == (0, plain.stdout), result, "the results changed")
    expect(len(result.launches) == count, result, f"{len(result.launches)} launches, not {count}")
    missing = [index for index, launch in enumerate(result.launches) if not is_whole(launch)]
    expect(detail == "kernels" or not missing, result, f"{len(missing)} launches lack blocks: {missing[:9]}")
    return result


def graph_replays(bench: Bench, detail: str) -> None:
    result = record_unchanged(bench, "graph", detail, 10 * 601)
    expect(sum(launch["smem"] == 1000 for launch in result.launches) == 10, result, "dynamic shared memory")


def threads(bench: Bench, detail: str) -> None:
    result = record_unchanged(bench, "threads", detail, 400)
    expect(len({launch["stream"] for launch in result.launches}) == 4, result, "a stream for each thread")


def device_reset(bench: Bench, detail: str) -> None:
    record_unchanged(bench, "reset", detail, 10)


def auto_drops_the_exit_hook(bench: Bench) -> None:
    result = record_unchanged(bench, "small-then-large", "auto", 6)
    small, *large = result.launches
    expect(small["detail"] == "complete" and large[-1]["detail"] == "ends_inferred", result, "details")


def filters(bench: Bench, detail: str) -> None:
    flags = ["--detail", detail, "--kernel", "^tick", "--profiler-range", "--skip", "1", "--count", "5"]
    result = bench.record(f"filters-{detail}", bench.program("phases"), *flags)
    seen = [(launch["grid"], launch["tags"].get("range")) for launch in result.launches]
    expect(seen == [(205, "step 5"), (206, "step 6")], result, str(seen))
    for launch, span in zip(result.launches, result.spans, strict=True):
        expect(span["start"] < launch["start"] < launch["end"] < span["end"] + 20_000, result, f"outside {span}")


def child_processes(bench: Bench, detail: str) -> None:
    child = " ".join(bench.program("spin"))
    result = bench.record(f"children-{detail}", ["sh", "-c", f"{child} & {child}; wait"], "--detail", detail)
    expect(sorted(launch["process"] for launch in result.launches) == [0, 0, 0, 1, 1, 1], result, "two processes")


def small_buffer(bench: Bench) -> None:
    result = bench.record("flood", bench.program("flood"), "--detail", "starts", "--buffer", "1M")
    *fitting, too_large = result.launches
    expect(sum(map(is_whole, fitting)) == 200, result, f"{sum(map(is_whole, fitting))} of 200 are whole")
    expect(too_large["dropped"] == 200_000 and too_large["detail"] == "on_demand", result, str(too_large))


def unmarked_repeats(bench: Bench) -> None:
    """The program is killed while idle, so its last launches are fetched with no marker behind them."""
    result = bench.record("repeats", bench.program("repeats"))
    expect(sum(map(is_whole, result.launches)) == 1000, result, "launches were lost")
    expect("repeat earlier ones" in result.stderr, result, "every launch was marked")


def interrupted(bench: Bench) -> None:
    script = "import torch; x = torch.ones(999, device='cuda'); print(x.sum(), flush=True)\nwhile True: x += 1"
    run = bench.start("interrupted", [sys.executable, "-c", script], [])
    run.next_line()
    run.process.send_signal(signal.SIGINT)
    result = run.finish()
    expect(result.status == 130 and result.launches and all(map(is_whole, result.launches)), result, "Ctrl+C")


def exit_without_waiting(bench: Bench) -> None:
    result = bench.record("no-wait", bench.program("no-wait"))
    expect(result.status == 7 and [is_whole(launch) for launch in result.launches] == [True], result, "last launch")


def crash(bench: Bench, program: str, status: int, detail: str) -> None:
    result = bench.record(f"{program}-{detail}", bench.program(program), "--detail", detail)
    recorded = [launch for launch in result.launches if launch["detail"] != "unrecorded"]
    expect(result.status == status and len(recorded) >= 20, result, "the launches before the crash")
    expect(detail == "kernels" or len(result.launches) == 21, result, "the launch that was lost")


def another_profiler(bench: Bench, detail: str) -> None:
    script = """if True:
        import ctypes, torch
        callback = ctypes.CFUNCTYPE(None)(lambda: None)
        ctypes.CDLL("libcupti.so.13").cuptiSubscribe(ctypes.byref(ctypes.c_void_p()), callback, None)
        print(torch.ones(9, device="cuda").sum().item())"""
    result = bench.record(f"profiler-{detail}", [sys.executable, "-c", script], "--detail", detail)
    expect(result.stdout == "9.0\n", result, "the results changed")
    expect(result.launches or "another profiler" in result.stderr, result, "neither recorded nor explained")


def unmodified_pytorch(bench: Bench) -> None:
    runs = {detail: bench.start(f"pytorch-{detail}", pytorch("checksums"), ["--detail", detail]) for detail in DETAILS}
    sums = bench.start("plain", pytorch("checksums"), None).finish().printed()
    for detail, run in runs.items():
        result = run.finish()
        expect(result.status == 0 and result.printed() == sums, result, f"{detail}: the results changed")
        expect(all(map(result.named, sums)), result, f"{detail}: an operation has no launch")
        missing = [launch for launch in result.launches if not is_whole(launch)]
        expect(detail == "kernels" or not missing, result, f"{detail}: {len(missing)} lack blocks: {missing[:2]}")
        first, second = (launch for launch in result.named("streams") if "spin" in launch["name"])
        expect(second["start"] < first["end"], result, f"{detail}: the streams were serialised")
        if detail == "auto":
            for name in sums:
                print(
                    f"  {name}:", ", ".join(sorted({f"{k['name'][:48]} ({k['detail']})" for k in result.named(name)}))
                )
            for name in ("matmul bf16", "matmul fp32", "attention"):
                costliest = max(result.named(name), key=lambda launch: launch["end"] - launch["start"])
                expect(costliest["detail"] == "complete", result, f"{name} has no measured ends")


def checks() -> dict[str, Callable[[Bench], None]]:
    found: dict[str, Callable[[Bench], None]] = {
        check.__name__: check
        for check in (
            unmodified_pytorch,
            interrupted,
            auto_drops_the_exit_hook,
            small_buffer,
            unmarked_repeats,
            exit_without_waiting,
        )
    }
    for check in (graph_replays, threads, device_reset, filters, child_processes):
        for detail in ("auto", "starts", "kernels"):
            found[f"{check.__name__} {detail}"] = partial(check, detail=detail)
    for detail in ("auto", "kernels"):
        found[f"killed {detail}"] = partial(crash, program="killed", status=137, detail=detail)
        found[f"fault {detail}"] = partial(crash, program="fault", status=3, detail=detail)
        found[f"another_profiler {detail}"] = partial(another_profiler, detail=detail)
    return found
