// Every level of detail, against sums over the blocks themselves.

#include "core/timeline/queries.h"
#include "tests/core/timeline/random_trace.h"

#include <climits>
#include <set>

namespace smscope::test {
namespace {

/// One SM's resident warps, with no index.
class PlainResidency {
public:
    PlainResidency(const Trace& trace, int sm) {
        std::map<double, int> changes{{-INFINITY, 0}};
        for (const LaunchTrace& launch : trace.launches) {
            const auto warps = static_cast<int>(launch.shape->threads.x / 32);
            for (const Block& block : launch.blocks) {
                if (block.sm == sm) {
                    changes[static_cast<double>(block.start)] += warps;
                    changes[static_cast<double>(block.end)] -= warps;
                }
            }
        }
        int level = 0;
        for (const auto& [time, change] : changes) {
            times_.push_back(time);
            levels_.push_back(level += change);
        }
        times_.push_back(INFINITY);
    }

    struct Stretch {
        double area = 0;
        int low = INT_MAX;
    };
    [[nodiscard]] Stretch over(double from, double to) const {
        Stretch stretch;
        for (auto i = std::ranges::upper_bound(times_, from) - times_.begin() - 1;
             from < to && times_[i] < to; ++i) {
            stretch.area += levels_[i] * (std::min(to, times_[i + 1]) - std::max(from, times_[i]));
            stretch.low = std::min(stretch.low, levels_[i]);
        }
        return stretch;
    }

private:
    std::vector<double> times_;
    std::vector<int> levels_;
};

bool is_near(double value, double expected) {
    return std::abs(value - expected) <= 1e-4 * std::abs(expected) + 1e-9;
}

TEST(TimelineDetail, SlotsHoldEveryBlockOnceWithoutOverlap) {
    for_random_timelines([](const Timeline& timeline, Random&) {
        std::vector<int> seen(timeline.block_count());
        for (const Row& row : timeline.rows()) {
            for (const Slot& slot : row.slots) {
                Ticks free_from = INT64_MIN;
                for (const BlockId id : slot) {
                    const Block& block = timeline.block(timeline.ref_of(id));
                    RC_ASSERT(block.sm == row.sm && block.start >= free_from);
                    free_from = block.end;
                    ++seen[id];
                }
            }
        }
        RC_ASSERT(std::ranges::count(seen, 1) == std::ssize(seen));
    });
}

TEST(TimelineDetail, ExactResidencyEqualsBruteForceAtEveryZoom) {
    for_random_timelines([](const Timeline& timeline, Random& random) {
        for (const Row& row : timeline.rows()) {
            const PlainResidency plain(timeline.trace(), row.sm);
            for (int view = 0; view < 6; ++view) {
                const Columns columns = random_view(random, timeline);
                std::vector<Sample> samples(columns.count);
                row.residency.sample(columns, 0, samples);
                for (int c = 0; c < columns.count; ++c) {
                    const auto [area, low] = plain.over(columns.edge(c), columns.edge(c + 1));
                    RC_ASSERT(is_near(samples[c].mean, area / columns.width));
                    RC_ASSERT((samples[c].mean > 0) == (area > 0));
                    RC_ASSERT(static_cast<int>(samples[c].low) == low);
                }
            }
        }
    });
}

TEST(TimelineDetail, BlurredResidencyLosesNoGapNoBlockAndNoArea) {
    for_random_timelines([](const Timeline& timeline, Random& random) {
        for (const Row& row : timeline.rows()) {
            const PlainResidency plain(timeline.trace(), row.sm);
            for (const double blur : {1.0, 1.0, 2.5, 4.0}) {
                const Columns columns = random_view(random, timeline);
                const double reach = blur * columns.width;
                std::vector<Sample> samples(columns.count);
                row.residency.sample(columns, blur, samples);
                double drawn = 0;
                for (int c = 0; c < columns.count; ++c) {
                    const double from = columns.edge(c);
                    const double to = columns.edge(c + 1);
                    const auto own = plain.over(from, to);
                    const auto around = plain.over(from - reach, to + reach);
                    const auto low = static_cast<int>(samples[c].low);
                    RC_ASSERT(around.low <= low && low <= own.low);
                    RC_ASSERT((samples[c].mean > 0 ? around.area > 0 : own.area == 0));
                    drawn += samples[c].mean * columns.width;
                    RC_ASSERT(drawn >= 0.9999 * plain.over(columns.start + reach, to - reach).area);
                    RC_ASSERT(drawn <= 1.0001 * plain.over(columns.start - reach, to + reach).area);
                }
            }
        }
    });
}

TEST(TimelineDetail, StackedOccupancyEqualsBruteForceAtEveryZoom) {
    for_random_timelines([](const Timeline& timeline, Random& random) {
        const std::vector<LaunchTrace>& launches = timeline.trace().launches;
        for (int view = 0; view < 3; ++view) {
            const Columns columns = random_view(random, timeline);
            const auto layers = occupancy_layers(timeline, 0, columns, launches.size(), std::identity());
            for (size_t i = 0; i < launches.size(); ++i) {
                for (int c = 0; c < columns.count; ++c) {
                    double area = 0;
                    for (const Block& block : launches[i].blocks) {
                        area += overlap_of(block, columns.edge(c), columns.edge(c + 1));
                    }
                    RC_ASSERT(
                        is_near(layers[i][c], area * launches[i].shape->threads.x / 32 / 4 / columns.width));
                }
            }
        }
    });
}

TEST(TimelineDetail, RangeStatisticsEqualBruteForce) {
    for_random_timelines([](const Timeline& timeline, Random& random) {
        const Columns columns = random_view(random, timeline);
        const TimeRange range{std::llround(columns.start), std::llround(columns.end()) + 1};
        RangeStats expected;
        std::set<int> sms;
        for (const LaunchTrace& launch : timeline.trace().launches) {
            for (const Block& block : launch.blocks) {
                const double overlap =
                    overlap_of(block, static_cast<double>(range.start), static_cast<double>(range.end));
                expected.blocks_started += block.start >= range.start && block.start < range.end;
                expected.blocks_ended += block.end > range.start && block.end <= range.end;
                expected.blocks_per_sm += overlap / 4 / static_cast<double>(range.length());
                if (block.start < range.end && block.end > range.start) {
                    sms.insert(block.sm);
                }
            }
        }
        const RangeStats stats = range_stats(timeline, range);
        RC_ASSERT(stats.blocks_started == expected.blocks_started);
        RC_ASSERT(stats.blocks_ended == expected.blocks_ended);
        RC_ASSERT(stats.sms_used == std::ssize(sms));
        RC_ASSERT(is_near(stats.blocks_per_sm, expected.blocks_per_sm));
    });
}

TEST(TimelineDetail, SteppingVisitsEveryBlockOfAnSmInOrderAndBack) {
    for_random_timelines([](const Timeline& timeline, Random&) {
        const Row& row = timeline.rows()[timeline.block({0, 0}).sm];
        size_t left = 0;
        for (const Slot& slot : row.slots) {
            left += slot.size();
        }
        BlockRef ref = timeline.ref_of(row.slots[0][0]);
        RC_ASSERT(!next_on_sm(timeline, ref, -1));
        while (const auto next = next_on_sm(timeline, ref, 1)) {
            RC_ASSERT(timeline.block(*next).start >= timeline.block(ref).start);
            RC_ASSERT_FALSE(next_on_sm(timeline, *next, -1) != ref);
            ref = *next;
            --left;
        }
        RC_ASSERT(left == 1U);
    });
}

TEST(TimelineDetail, EveryBlockIsFoundByIndexAndByPlace) {
    for_random_timelines([](const Timeline& timeline, Random&) {
        for (size_t position = 0; position < timeline.blocks(0).size(); ++position) {
            const BlockRef ref{0, position};
            const Block& block = timeline.block(ref);
            const Place place = place_of(timeline, ref);
            const Slot& slot = timeline.rows()[place.row].slots[place.slot];
            RC_ASSERT_FALSE(find_block(timeline, 0, block.index) != ref);
            RC_ASSERT(slot[place.position] == timeline.id_of(ref));
            if (block.end > block.start) {
                RC_ASSERT_FALSE(block_near(timeline, slot, static_cast<double>(block.end) - 0.5, 0) != ref);
            }
        }
    });
}

} // namespace
} // namespace smscope::test
