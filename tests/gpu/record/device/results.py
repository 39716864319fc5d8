"""Checks that frameworks and libraries compute the same with twins as without."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from harness import WAYS, Unsafe, is_whole

LIBRARY_GROUPS = ("cublas", "cudnn", "cufft_and_cusparse", "cub_and_reductions", "elementwise")


def same_results(bench, program, way):
    recorded = bench.start(program, WAYS[way])
    plain = bench.untraced(program).printed()
    result = recorded.finish()
    result.expect(result.printed() == plain, f"the results changed from {plain}")
    result.expect(result.launches and all(launch["detail"] != "unrecorded" for launch in result.launches), "unrecorded")
    whole = sum(map(is_whole, result.launches))
    result.expect(whole > len(result.launches) / 2, "most launches lack their blocks")
    return f"{len(result.launches)} launches; {result.totals}"


def named_operators(bench):
    result = bench.record("pytorch named-operators", "twins")
    tags = [launch["tags"] for launch in result.launches if launch["tags"].get("range") == "inner"]
    wanted = {"operator": "aten::mm", "input_shapes": "[[64, 128], [128, 32]]", "outer_ranges": "outer"}
    result.expect(tags and wanted.items() <= tags[0].items(), str(tags))


def framework_checks():
    programs = ["pytorch compiled", *(f"frameworks {name}" for name in ("jax", "triton", "cupy", "numba"))]
    cases = [
        *((program, "twins") for program in programs),
        ("frameworks jax", "starts"),
        ("frameworks jax", "twins+cupti"),
    ]
    checks = {f"{program} ({way})": partial(same_results, program=program, way=way) for program, way in cases}
    return {**checks, "named operators": named_operators}


def compare_group(bench, flags, group):
    """Returns the launches of the cases whose results were equal, and the cases whose results changed."""
    program = f"libraries {group}"
    runs = [bench.start(program), bench.start(program, flags)]
    plain, result = (run.finish() for run in runs)
    expected, sums = plain.printed(), result.printed()
    differing = [case for case in expected if sums[case] != expected[case]]
    changed = []
    if differing:
        # Some kernels add up in any order, and differ from run to run by themselves.
        again = bench.start(program).finish().printed()
        changed = [case for case in differing if again[case] == expected[case]]
        print(f"  {group}: left out, since they differ between untraced runs: {set(differing) - set(changed)}")
    compared = {case for case in expected if case not in differing and not expected[case].startswith("refused")}
    return [launch for launch in result.launches if launch["tags"].get("range") in compared], changed


def libraries(bench, flags=WAYS["twins"]):
    with ThreadPoolExecutor() as pool:
        compared = pool.map(partial(compare_group, bench, flags), LIBRARY_GROUPS)
        groups = dict(zip(LIBRARY_GROUPS, compared, strict=True))
    kernels, without_twin = set(), defaultdict(set)
    for group, (launches, _) in groups.items():
        names = {launch["tags"].get("full_name", launch["name"]) for launch in launches}
        print(f"  {group}: {len(names)} kernels, {sum(launch['turns'] > 0 for launch in launches)} launches with turns")
        kernels |= names
        for launch in launches:
            if not is_whole(launch):
                without_twin[launch["notes"][0]].add(launch["tags"].get("full_name", launch["name"]))
    twinned = len(kernels - set().union(*without_twin.values()))
    for reason, names in without_twin.items():
        print(f"  {len(names)} kernels: {reason} Such as {sorted(name[:70] for name in names)[:3]}")
    changed = [case for _, cases in groups.values() for case in cases]
    if changed:
        raise Unsafe(f"the results changed: {changed}")
    assert twinned >= 500 and twinned >= 0.98 * len(kernels), f"{twinned} of {len(kernels)} kernels were twinned"
    return f"{twinned} of {len(kernels)} distinct kernels were twinned, and none differs"
