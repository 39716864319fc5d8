#include "core/timeline/durations.h"
#include "core/timeline/grid_cells.h"
#include "core/timeline/layouts.h"
#include "core/timeline/queries.h"
#include "tests/core/timeline/random_trace.h"
#include "tests/support/error_message.h"

namespace smscope::test {
namespace {

Trace toy_trace_of(std::vector<Block> blocks) {
    Trace trace{.devices = {find_device("toy")}};
    trace.launches.push_back({.name = "k",
                              .shape = BlockShape{.threads = {128}, .regs = 64, .smem_bytes = 7168},
                              .blocks = std::move(blocks)});
    normalize_times(trace);
    return trace;
}

/// Launches of 100 µs, one after another, of which only spans and shapes are known.
Trace spans_only(const std::vector<std::uint32_t>& grids) {
    Trace trace{.devices = {find_device("toy")}};
    for (const std::uint32_t grid : grids) {
        const Ticks start = 100'000 * std::ssize(trace.launches);
        trace.launches.push_back({.name = "k",
                                  .source = Source::estimated,
                                  .time = {start, start + 100'000},
                                  .grid = Dim3{grid},
                                  .shape = BlockShape{},
                                  .detail = BlockDetail::on_demand});
    }
    return trace;
}

TEST(Timeline, EachMetricCountsWhatABlockHolds) {
    for (const auto& [metric, amount] : {std::pair{Metric::warps, 8},
                                         {Metric::blocks, 2},
                                         {Metric::registers, 2 * 128 * 64},
                                         {Metric::shared_memory, 2 * (7168 + 1024)}}) {
        const TimelinePtr timeline = make_timeline(toy_trace_of({{0, 10, 0, 1}, {5, 20, 1, 1}}), metric);
        EXPECT_EQ(timeline->rows()[1].residency.peak() * timeline->metric_unit(), amount);
        EXPECT_TRUE(timeline->rows()[0].residency.empty());
    }
}

TEST(Timeline, CountsBlocksWhenAShapeIsUnknown) {
    Trace trace = toy_trace_of({{0, 10, 0, 0}});
    trace.launches[0].shape.reset();
    EXPECT_EQ(make_timeline(trace, Metric::registers)->metric(), Metric::blocks);
}

TEST(Timeline, ABlockThatStartsAsAnotherEndsTakesItsSlot) {
    EXPECT_EQ(make_timeline(toy_trace_of({{0, 10, 0, 0}, {10, 20, 1, 0}}))->rows()[0].slots.size(), 1U);
}

TEST(Timeline, SparseSmIdsGetOnlyTheirOwnRows) {
    const TimelinePtr timeline = make_timeline(toy_trace_of({{0, 10, 0, 900}, {0, 10, 1, 3}}));
    ASSERT_EQ(timeline->rows().size(), 2U);
    EXPECT_EQ(timeline->rows()[1].sm, 900);
}

TEST(Timeline, WavesKeepToTheLanesOfTheirSimd) {
    Trace trace = toy_trace_of(
        {{0, 10, 0, 0, Simd{1}}, {2, 30, 1, 0, Simd{0}}, {4, 30, 2, 0, Simd{1}}, {12, 30, 3, 0, Simd{0}}});
    const TimelinePtr timeline = make_timeline(trace);
    std::vector<int> simds;
    for (const Slot& slot : timeline->rows()[0].slots) {
        for (const BlockId id : slot) {
            simds.push_back(timeline->block(timeline->ref_of(id)).simd_or_zero());
        }
    }
    EXPECT_THAT(simds, testing::ElementsAre(0, 0, 1, 1));
    EXPECT_EQ(timeline->launches()[0].slots, 4);
}

TEST(Timeline, RefusesALaunchOnAnUnknownDeviceAndStopsWhenCancelled) {
    Trace trace = toy_trace_of({{0, 10, 0, 0}});
    EXPECT_THAT(error_message([&] { make_timeline(trace, Metric::warps, {[] { return true; }, {}}); }),
                mentions("Cancelled"));
    trace.launches[0].device = 3;
    EXPECT_THAT(error_message([&] { make_timeline(trace); }), mentions("'k'", "device 3"));
}

TEST(Timeline, EnoughBlocksForSeveralThreadsAllFindTheirSlots) {
    std::vector<Block> blocks;
    for (std::uint32_t i = 0; i < 80'000; ++i) {
        const auto sm = static_cast<std::uint16_t>(i % 4);
        blocks.push_back({i / 4, i / 4 + sm + 1, i, sm});
    }
    const TimelinePtr timeline = make_timeline(toy_trace_of(blocks));
    EXPECT_EQ(timeline->launches()[0].slots, 4);
    for (const Row& row : timeline->rows()) {
        EXPECT_EQ(std::ssize(row.slots), row.sm + 1);
        EXPECT_EQ(row.residency.over(10, 19'000).low, 4U * (row.sm + 1));
    }
}

TEST(Timeline, NestedRangesGoToDeeperTracks) {
    Trace trace = toy_trace_of({{0, 10, 0, 0}});
    trace.spans = {{.name = "inner", .time = {0, 4}},
                   {.name = "outer", .time = {0, 10}},
                   {.name = "next", .time = {10, 12}}};
    const std::vector<Track> tracks = tracks_of(trace);
    ASSERT_EQ(tracks.size(), 3U);
    EXPECT_EQ(tracks[1].items.size(), 2U);
    EXPECT_EQ(tracks[2].depth, 1);
    EXPECT_EQ(trace.spans[tracks[2].items.at(0).index].name, "inner");
}

TEST(Timeline, FindsTheLaunchesOfAStretchWhateverTheirOrder) {
    Trace trace = spans_only(std::vector<std::uint32_t>(1000, 8));
    std::swap(trace.launches[3].time, trace.launches[900].time);
    trace.launches[600].time.start = 0;
    const TimelinePtr timeline = make_timeline(trace);
    for (Ticks from = -150'000; from < 101'000'000; from += 250'000) {
        const Ticks to = from + 350'000;
        std::vector<size_t> touching;
        for (size_t i = 0; i < trace.launches.size(); ++i) {
            if (trace.launches[i].time.end >= from && trace.launches[i].time.start < to) {
                touching.push_back(i);
            }
        }
        ASSERT_EQ(timeline->launches_in(static_cast<double>(from), static_cast<double>(to)), touching)
            << from;
    }
}

TEST(Timeline, AKernelsLaunchesEachWeighByTheirOwnShape) {
    Trace trace = spans_only({8, 8, 8});
    for (const auto& [launch, threads] : {std::pair{0, 64U}, {1, 64U}, {2, 256U}}) {
        trace.launches[launch].shape->threads = {threads};
    }
    const TimelinePtr timeline = make_timeline(trace);
    EXPECT_EQ(timeline->launches()[1].weight, 2);
    EXPECT_EQ(timeline->launches()[2].weight, 8);
}

TEST(Timeline, ADevicesResidencyIsTheMeanOfItsSmsOrElseUnknown) {
    Trace trace = toy_trace_of({{0, 100, 0, 0}, {0, 50, 1, 1}});
    trace.launches.push_back({.name = "unknown", .time = {200, 300}, .detail = BlockDetail::unrecorded});
    const std::vector<Sample> samples = device_residency(*make_timeline(trace), 0, {0, 100, 3});
    EXPECT_FLOAT_EQ(samples[0].mean, 1.5F * 4 / 4); // Blocks of 4 warps, on 4 SMs.
    EXPECT_EQ(samples[1].mean, 0);
    EXPECT_EQ(samples[2].mean, -1);
}

TEST(TimelineLayouts, OnlyLaunchesWideEnoughToSeeAreLaidOut) {
    const TimelinePtr bare = make_timeline(spans_only({64, 64, 64}));
    EXPECT_THAT(launches_to_lay_out(*bare, {0, 1e5, 3}), testing::IsEmpty());
    EXPECT_THAT(launches_to_lay_out(*bare, {0, 1e5, 3}, 2), testing::ElementsAre(2U));
    const Columns close{110'000, 100, 500};
    const TimelinePtr laid_out = with_layouts(*bare, launches_to_lay_out(*bare, close), Metric::warps);
    EXPECT_EQ(laid_out->blocks(1).size(), 64U);
    EXPECT_EQ(laid_out->block_count(), 64U);
    EXPECT_THAT(launches_to_lay_out(*laid_out, close), testing::IsEmpty());
    EXPECT_NEAR(range_stats(*bare, {100'000, 200'000}).blocks_per_sm,
                range_stats(*laid_out, {100'000, 200'000}).blocks_per_sm, 0.1);
}

TEST(TimelineLayouts, AGridPastTheBudgetStaysASpan) {
    EXPECT_THAT(launches_to_lay_out(*make_timeline(spans_only({2'000'000'000, 8})), {0, 200, 1000}),
                testing::ElementsAre(1U));
}

TEST(BlockDurations, BinsEqualBruteForce) {
    for_random_timelines([](const Timeline& timeline, Random& random) {
        const std::array<size_t, 1> launch{0};
        const auto max_bins = static_cast<size_t>(uniform(random, 1, 50));
        const Durations durations = durations_of(timeline, launch, {INT64_MIN, INT64_MAX}, max_bins);
        std::vector<Ticks> all;
        for (const Block& block : timeline.blocks(0)) {
            all.push_back(block.end - block.start);
        }
        std::ranges::sort(all);
        RC_ASSERT(durations.bins.size() <= max_bins && durations.edge(durations.bins.size()) > all.back());
        RC_ASSERT(durations.median == all[all.size() / 2] && durations.edge(0) == all.front());
        for (size_t bin = 0; bin < durations.bins.size(); ++bin) {
            const auto end = std::ranges::lower_bound(all, durations.edge(bin + 1));
            RC_ASSERT(durations.bins[bin].count == end - std::ranges::lower_bound(all, durations.edge(bin)));
            const Block& longest = timeline.block(durations.bins[bin].longest);
            RC_ASSERT(durations.bins[bin].count == 0 || longest.end - longest.start == end[-1]);
        }
    });
}

std::vector<Block> numbered_blocks(std::int64_t count) {
    std::vector<Block> blocks;
    for (std::uint32_t index = 0; index < count; ++index) {
        blocks.push_back({0, index == 777 ? 99 : 1, index});
    }
    return blocks;
}

TEST(GridCells, EveryBlockHasACellOfItsOwnWhereThereIsRoom) {
    for (const Dim3 grid : {Dim3{1}, Dim3{1000}, Dim3{1, 300}, Dim3{30, 20}, Dim3{5, 4, 7}}) {
        const std::vector<Block> blocks = numbered_blocks(grid.count());
        const GridCells cells(blocks, grid, 400, 120);
        for (const Block& block : blocks) {
            ASSERT_EQ(cells.block_at(cells.cell_of(block.index)), block.index) << to_string(grid);
        }
    }
    EXPECT_EQ(GridCells(numbered_blocks(600), Dim3{30, 20}, 400, 120).cell_of(65), (GridCells::Cell{5, 2}));
}

TEST(GridCells, ASharedCellShowsItsLongestBlock) {
    const GridCells cells(numbered_blocks(10'000), Dim3{100, 100}, 10, 10);
    EXPECT_EQ(cells.blocks_per_cell(), 100);
    EXPECT_EQ(cells.block_at(cells.cell_of(777)), 777U);
}

TEST(GridCells, AnIndexOutsideTheGridStillGetsACell) {
    const std::vector<Block> blocks{{0, 1, UINT32_MAX}};
    const GridCells cells(blocks, Dim3{4, 4}, 100, 50);
    EXPECT_EQ(cells.block_at(cells.cell_of(UINT32_MAX)), 0U);
}

} // namespace
} // namespace smscope::test
