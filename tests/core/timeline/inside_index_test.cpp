// The index of warps, turns and phases, against a plain search of them.

#include "core/timeline/queries.h"
#include "core/timeline/range_pieces.h"
#include "core/timeline/warp_groups.h"
#include "tests/core/timeline/random_trace.h"
#include "tests/support/turn_recordings.h"

#include <gmock/gmock.h>

namespace smscope::test {
namespace {

constexpr std::uint16_t turn_label = 0;
constexpr std::uint16_t outer_label = 1;
constexpr std::uint16_t inner_label = 2;
constexpr std::uint16_t wait_label = 3;

/// A wait, and then turns with gaps between them. Each holds an outer phase, and that an inner one.
void add_random_ranges(Random& random, const Warp& warp, Inside& inside) {
    const auto add = [&](Ticks start, Ticks end, std::uint16_t label) {
        if (start < end) {
            inside.ranges.push_back({start, end, warp.block, warp.index, label});
        }
    };
    const Ticks longest = 4 + (warp.end - warp.start) / uniform(random, 1, 8);
    Ticks start = warp.start + uniform(random, 0, warp.end - warp.start) / 4;
    add(warp.start, start, wait_label);
    while (start + 4 <= warp.end) {
        const Ticks end = std::min(warp.end, start + uniform(random, 4, longest));
        add(start, end, turn_label);
        add(start, end - 1, outer_label);
        add(start + 1, uniform(random, start + 1, end - 1), inner_label);
        start = end + uniform(random, 0, 2);
    }
}

/// The first warp of each block has ranges; the others only lives.
Trace random_trace_with_inside(Random& random) {
    using Kind = RangeLabel::Kind;
    Trace trace = random_trace(random);
    for (LaunchTrace& launch : trace.launches) {
        launch.blocks.resize(std::min<size_t>(launch.blocks.size(), 20));
        Inside& inside = launch.inside.edit();
        inside.labels = {{Kind::turn, "loop"},
                         {Kind::phase, "outer"},
                         {Kind::phase, "inner"},
                         {Kind::dependency_wait, ""}};
        for (const Block& block : launch.blocks) {
            inside.warps.push_back({block.start, block.end, block.index, 0});
            add_random_ranges(random, inside.warps.back(), inside);
            const auto warps = static_cast<std::uint16_t>(launch.shape->threads.x / 32);
            for (std::uint16_t warp = 1; warp < warps; ++warp) {
                inside.warps.push_back(
                    {block.start, uniform(random, block.start, block.end), block.index, warp});
            }
        }
    }
    normalize_times(trace);
    return trace;
}

template <typename Property>
void for_random_insides(Property property) {
    Random random(3);
    for (int round = 0; round < 60 && !testing::Test::HasFailure(); ++round) {
        SCOPED_TRACE(round);
        const TimelinePtr timeline = make_timeline(random_trace_with_inside(random));
        property(*timeline, random_view(random, *timeline));
    }
}

/// What a bar should show at `time`: a wait, or else the innermost range of the kind.
const WarpRange* range_shown_at(const Inside& inside, const Block& block, double time, bool phases) {
    const WarpRange* shown = nullptr;
    for (const WarpRange& range : inside.ranges_of(block.index)) {
        const bool is_of_kind = range.label == wait_label || phases == (range.label != turn_label);
        if (is_of_kind && static_cast<double>(range.start) <= time && time < static_cast<double>(range.end)) {
            shown = &range;
        }
    }
    return shown;
}

void expect_pieces_as_searched(const InsideIndex& index, const Block& block, const Columns& columns,
                               bool phases) {
    std::vector<const WarpRange*> cut(columns.count);
    PieceCutter cutter(columns);
    for (const RangePiece& piece :
         cutter.cut_block(index, block.index, {.prefers_phases = phases}, 0, columns.count)) {
        std::fill(cut.begin() + piece.from, cut.begin() + piece.to, &index.range(piece.range));
    }
    for (int x = 0; x < columns.count; ++x) {
        const double middle = columns.edge(x) + columns.width / 2;
        ASSERT_EQ(cut[x], range_shown_at(index.inside(), block, middle, phases)) << "column " << x;
    }
}

TEST(TimelineInside, EachColumnOfABarShowsTheInnermostRangeAtItsMiddle) {
    for_random_insides([](const Timeline& timeline, const Columns& columns) {
        for (const LaunchIndex launch : timeline.launches_with_inside()) {
            for (const Block& block : timeline.blocks(launch)) {
                expect_pieces_as_searched(*timeline.block_summary(launch).inside, block, columns, false);
                expect_pieces_as_searched(*timeline.block_summary(launch).inside, block, columns, true);
            }
        }
    });
}

TEST(TimelineInside, EveryRangeIsInOneLaneWhereItIsFoundAgain) {
    for_random_insides([](const Timeline& timeline, const Columns&) {
        const InsideIndex& index = *timeline.block_summary(0).inside;
        for (size_t position = 0; position < index.inside().ranges.size(); ++position) {
            const LanePlace at = index.locate(position).value();
            ASSERT_EQ(index.position(at), position);
            const double within = static_cast<double>(index.range(at).start) + 0.5;
            ASSERT_EQ(range_near(index, *at.lane, within, 0).value().place, at.place);
        }
    });
}

TEST(TimelineInside, AbsentAndWaitingWarpsAreTheirSumsOverTheBlocks) {
    for_random_insides([](const Timeline& timeline, const Columns& columns) {
        const std::vector<float> absent = absent_warps(timeline, 0, columns);
        const std::vector<float> waiting = waiting_occupancy(timeline, 0, columns);
        for (int x = 0; x < columns.count; ++x) {
            const auto share_of_gpu = [&](const auto& item) {
                const Block as_block{item.start, item.end};
                return overlap_of(as_block, columns.edge(x), columns.edge(x + 1)) / columns.width /
                       sm_count_of(timeline, 0);
            };
            double expected_absent = 0;
            double expected_waiting = 0;
            for (const LaunchTrace& launch : timeline.trace().launches) {
                const double warps = launch.shape->threads.x / 32.0;
                for (const Block& block : launch.blocks) {
                    expected_absent += warps * share_of_gpu(block);
                }
                for (const Warp& warp : launch.inside->warps) {
                    expected_absent -= share_of_gpu(warp);
                }
                for (const WarpRange& range : launch.inside->ranges) {
                    expected_waiting += range.label == wait_label ? warps * share_of_gpu(range) : 0;
                }
            }
            ASSERT_NEAR(absent.empty() ? 0 : absent[x], expected_absent, 1e-3);
            ASSERT_NEAR(waiting.empty() ? 0 : waiting[x], expected_waiting, 1e-3);
        }
    });
}

std::vector<std::vector<int>> warps_by_group(const Timeline& timeline, size_t most) {
    const InsideIndex& index = *timeline.block_summary(0).inside;
    std::vector<std::vector<int>> warps;
    for (const WarpGroup& group : warp_groups(index, timeline.blocks(0)[index.last_block()], most)) {
        warps.push_back(group.warps);
    }
    return warps;
}

TEST(TimelineInside, AttentionsProducerIdlersAndConsumersAreThreeGroups) {
    const std::vector<std::vector<int>> expected{{0}, {1, 2, 3}, {4, 5, 6, 7, 8, 9, 10, 11}};
    EXPECT_EQ(warps_by_group(*make_timeline(turn_recording("attention")), 6), expected);
}

TEST(TimelineInside, ConsumersThatAlternateShareARowOnlyForLackOfRoom) {
    LaunchTrace launch{.name = "pingpong", .blocks = {{0, 10'500, 0, 0}}};
    Inside& inside = launch.inside.edit();
    inside.labels = {{RangeLabel::Kind::phase, "mma"}};
    for (std::uint16_t warp = 0; warp < 4; ++warp) {
        inside.warps.push_back({0, 10'500, 0, warp});
        for (Ticks start = warp < 2 ? warp : 500; start < 10'000; start += 1000) {
            inside.ranges.push_back({start, start + 480, 0, warp, 0});
        }
    }
    Trace trace{.devices = {find_device("toy")}, .launches = {launch}};
    normalize_times(trace);
    const TimelinePtr timeline = make_timeline(trace);
    EXPECT_EQ(warps_by_group(*timeline, 6), (std::vector<std::vector<int>>{{0, 1}, {2, 3}}));
    EXPECT_EQ(warps_by_group(*timeline, 1), (std::vector<std::vector<int>>{{0, 1, 2, 3}}));
}

} // namespace
} // namespace smscope::test
