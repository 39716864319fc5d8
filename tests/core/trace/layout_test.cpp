#include "core/analysis/estimated_stats.h"
#include "core/occupancy/smem_config.h"
#include "core/run/simulate/simulate.h"
#include "core/trace/share_gpus.h"
#include "tests/support/error_message.h"
#include "tests/support/made_profile.h"

#include <algorithm>
#include <array>
#include <random>
#include <set>

namespace smscope::test {
namespace {

Trace with_gpus_shared(MadeProfile& profile) {
    Trace trace = profile.finish();
    share_gpus(trace);
    return trace;
}

std::set<int> sms_in_layout(const Trace& trace, size_t launch) {
    std::set<int> sms;
    for (const Block& block : estimate_layout(trace, trace.launches.at(launch))) {
        sms.insert(block.sm);
    }
    return sms;
}

/// The first resource of which some SM holds more than it has; empty if there is none.
std::string overfilled_resource(const Trace& trace) {
    const Architecture& arch = trace.devices.front().arch;
    const std::array<std::pair<Resource, int>, 4> pools{{{Resource::warps, arch.max_warps * arch.warp_size},
                                                         {Resource::blocks, arch.max_blocks},
                                                         {Resource::registers, arch.registers},
                                                         {Resource::shared_memory, arch.max_smem()}}};
    for (const auto& [resource, pool] : pools) {
        std::map<std::pair<int, Ticks>, int> changes; // By SM and time.
        for (const LaunchTrace& launch : trace.launches) {
            const int each = theory_of(trace, launch).value().use(resource).granted;
            for (const Block& block : estimate_layout(trace, launch)) {
                changes[{block.sm, block.start}] += each;
                changes[{block.sm, block.end}] -= each;
            }
        }
        int held = 0;
        for (const auto& [place, change] : changes) {
            held += change;
            if (held > pool) {
                return std::string(key_of(resource));
            }
        }
    }
    return {};
}

/// Up to eight launches of any shape that overlap at random on a GPU of six SMs.
Trace random_crowded_profile(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    MadeProfile profile;
    for (int stream = 0, streams = 2 + below(7); stream < streams; ++stream) {
        LaunchTrace& launch =
            profile.kernel({.name = "k",
                            .start = 10 * below(20),
                            .length = 10 + 10 * below(20),
                            .stream = stream,
                            .grid = static_cast<std::uint32_t>(1 + below(below(2) == 0 ? 8 : 200))});
        launch.shape = BlockShape{
            .threads = {32U << below(5)}, .regs = 16 + below(112), .smem_bytes = below(2) * below(200'000)};
        if (below(5) == 0) {
            launch.sms_available = 1 + below(6);
        }
    }
    Trace trace = profile.finish();
    trace.devices.front() = with_sm_count(trace.devices.front(), 6);
    share_gpus(trace);
    return trace;
}

TEST(EstimatedLayout, NeverOverfillsAnSmAndAgreesWithTheReport) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        const Trace trace = random_crowded_profile(seed);
        ASSERT_EQ(overfilled_resource(trace), "");
        for (const LaunchTrace& launch : trace.launches) {
            const std::vector<Block> blocks = estimate_layout(trace, launch);
            ASSERT_EQ(std::ssize(blocks), launch.grid->count());
            EXPECT_GE(time_of(blocks).start, launch.time.start);
            EXPECT_LE(time_of(blocks).end, launch.time.end);
            const LaunchStats drawn = launch_stats(trace, launch, blocks);
            const LaunchStats reported = estimated_stats(trace, launch);
            EXPECT_EQ(reported.sms_used, drawn.sms_used);
            EXPECT_LE(reported.sms_used, launch.sms_available.value_or(6));
            EXPECT_NEAR(reported.achieved_occupancy.value_or(0), drawn.achieved_occupancy.value_or(0), 1e-3);
        }
    }
}

TEST(EstimatedLayout, AShortKernelIsDrawnAsItIsReported) {
    MadeProfile profile;
    profile.kernel({.name = "short", .length = 4, .grid = 4096}).shape =
        BlockShape{.threads = {64}, .regs = 19};
    const Trace trace = with_gpus_shared(profile);
    const LaunchTrace& launch = trace.launches[0];
    EXPECT_NEAR(launch_stats(trace, launch, estimate_layout(trace, launch)).achieved_occupancy.value(), 0.97,
                0.005);
    EXPECT_NEAR(estimated_stats(trace, launch).achieved_occupancy.value(), 0.97, 0.005);
}

TEST(EstimatedLayout, AKernelTakesTheSmsThatItsNeighbourLeaves) {
    MadeProfile profile;
    profile.kernel({.name = "exchange", .length = 500, .stream = 1, .grid = 24}).shape =
        BlockShape{.threads = {512}, .regs = 96};
    profile.kernel({.name = "gemm", .start = 100, .length = 200, .grid = 132}).shape =
        BlockShape{.threads = {384}, .regs = 168, .smem_bytes = 200'000};
    const Trace trace = with_gpus_shared(profile);
    std::set<int> sms = sms_in_layout(trace, 1);
    EXPECT_EQ(sms.size(), 108);
    sms.merge(sms_in_layout(trace, 0));
    EXPECT_EQ(sms.size(), 132);
    EXPECT_EQ(estimate_layout(trace, trace.launches[1]).back().start, 200'000); // A second wave.
}

TEST(HardwareQueues, MoreStreamsThanQueuesAreNoted) {
    Scenario scenario = default_scenario();
    scenario.launches.resize(9, scenario.launches.front());
    for (size_t i = 0; i < scenario.launches.size(); ++i) {
        scenario.launches[i].stream = static_cast<int>(i);
        scenario.launches[i].grid = Dim3{4};
    }
    EXPECT_THAT(sentences(simulate(scenario).notes),
                testing::Contains(mentions("CUDA_DEVICE_MAX_CONNECTIONS")));
    scenario.launches.pop_back();
    EXPECT_THAT(simulate(scenario).notes, testing::IsEmpty());
}

} // namespace
} // namespace smscope::test
