#include "gpu/cuda/twin/stamp.h"
#include "gpu/cuda/twin/twin.h"

#include <gmock/gmock.h>

#include <cstring>

namespace smscope::twin::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

/// Just before the bits of time that a stamp keeps wrap round.
constexpr std::int64_t epoch_ns = (std::int64_t{409'000} << stamp_time_bits) - 150;
constexpr std::uint32_t this_tag = 7;

/// Records as the stubs write them, with times counted from the epoch.
class Records {
public:
    explicit Records(const RecordLayout& layout) : layout_(layout), bytes_(layout.bytes()) {}

    void start(std::uint64_t record, std::int64_t ns, std::uint32_t sm, std::uint32_t tag = this_tag) {
        put(record, start_slot, stamp_at(ns, added_parameter(layout_, 0, tag).tag_bits + sm));
    }
    void end(std::uint64_t record, std::int64_t ns) { put(record, end_slot, epoch_ns + ns); }
    /// For the first record.
    void inner(std::int64_t ns, Event event, std::uint32_t site = 0) {
        put(0, first_inner_slot + std::min(counts_.stamps, layout_.stamp_budget),
            stamp_at(ns, static_cast<std::uint32_t>(event) << event_shift | site));
        counts_.stamps += 1;
        counts_.turns += event == Event::turn_begins || event == Event::turn_ends ? 1 : 0;
        put(0, counts_slot, counts_);
    }

    [[nodiscard]] LaunchRecords decoded(std::size_t missing_bytes = 0) const {
        return decode(layout_, std::span(bytes_).first(bytes_.size() - missing_bytes), this_tag);
    }

private:
    static Stamp stamp_at(std::int64_t ns, std::uint32_t low_bits) {
        const std::uint64_t time = epoch_ns + ns;
        return {static_cast<std::uint32_t>(time),
                static_cast<std::uint32_t>(time >> 32 << stamp_time_shift) | low_bits};
    }
    template <class T>
    void put(std::uint64_t record, std::uint32_t slot, const T& value) {
        std::memcpy(&bytes_.at(record * layout_.record_bytes() + slot * sizeof(Stamp)), &value, sizeof value);
    }

    RecordLayout layout_;
    std::vector<std::byte> bytes_;
    StampCounts counts_;
};

Records one_warp(std::uint32_t budget) {
    Records records({.blocks = 1, .stamp_budget = budget, .depth = Depth::loops});
    records.start(0, 0, 0);
    records.end(0, 1000);
    return records;
}

auto interval(IntervalKind kind, int site, std::int64_t start_ns, std::int64_t end_ns) {
    return FieldsAre(0, 0, site, kind, epoch_ns + start_ns, epoch_ns + end_ns);
}

TEST(TwinRecords, ABlockTakesSixteenBytesAndKeepsWholeTimes) {
    const RecordLayout layout{.blocks = 2, .warps_per_block = 8};
    EXPECT_EQ(layout.bytes(), 32);
    Records records(layout);
    constexpr std::int64_t a_minute_ns = 60'000'000'000;
    records.start(0, 100, 131);
    records.end(0, 200);
    records.start(1, 0, 5);
    records.end(1, a_minute_ns);
    EXPECT_THAT(records.decoded().blocks, ElementsAre(FieldsAre(0, 131, epoch_ns + 100, epoch_ns + 200),
                                                      FieldsAre(1, 5, epoch_ns, epoch_ns + a_minute_ns)));
}

TEST(TwinRecords, WhatAnEarlierLaunchLeftIsNotABlock) {
    Records records({.blocks = 4});
    records.start(1, 0, 0, this_tag - 1);
    records.end(1, 10);
    records.start(2, 500, 0);
    records.end(2, 10);
    records.start(3, 500, 0);
    const LaunchRecords decoded = records.decoded();
    EXPECT_THAT(decoded.blocks, IsEmpty());
    EXPECT_EQ(decoded.unstarted_blocks, 2);
    EXPECT_EQ(decoded.unfinished_blocks, 2);
}

TEST(TwinRecords, ABlockSpansItsWarps) {
    Records records({.blocks = 2, .warps_per_block = 2, .depth = Depth::warps});
    for (const std::uint64_t warp : {0, 1, 2, 3}) {
        records.start(warp, 50 - 10 * static_cast<int>(warp), 9);
        records.end(warp, warp == 0 ? 900 : 300);
    }
    EXPECT_THAT(records.decoded().blocks.front(), FieldsAre(0, 9, epoch_ns + 40, epoch_ns + 900));
    EXPECT_THAT(records.decoded().warps.back(), FieldsAre(1, 1, epoch_ns + 20, epoch_ns + 300, 0));
    EXPECT_EQ(records.decoded(1).unstarted_blocks, 1);
}

TEST(TwinRecords, ATurnLastsUntilTheNextOrTheEndOfItsLoopOrWarp) {
    Records records = one_warp(10);
    records.inner(100, Event::turn_begins);
    records.inner(120, Event::wait_begins, 2);
    records.inner(180, Event::wait_ends, 2);
    records.inner(200, Event::turn_begins);
    records.inner(300, Event::between_loops);
    records.inner(400, Event::turn_begins, 1);
    EXPECT_THAT(records.decoded().intervals, ElementsAre(interval(IntervalKind::turn, 0, 100, 200),
                                                         interval(IntervalKind::dependency_wait, 2, 120, 180),
                                                         interval(IntervalKind::turn, 0, 200, 300),
                                                         interval(IntervalKind::turn, 1, 400, 1000)));
}

TEST(TwinRecords, ATurnStampedAtItsEndBeganAtTheBoundaryBefore) {
    Records records = one_warp(10);
    records.inner(100, Event::between_loops);
    records.inner(300, Event::turn_ends);
    records.inner(700, Event::turn_ends);
    EXPECT_THAT(records.decoded().intervals, ElementsAre(interval(IntervalKind::turn, 0, 100, 300),
                                                         interval(IntervalKind::turn, 0, 300, 700)));
}

TEST(TwinRecords, TurnsPastTheBudgetAreCountedAndNotGuessed) {
    Records records = one_warp(3);
    for (int turn = 1; turn <= 9; ++turn) {
        records.inner(100 * turn, Event::turn_begins);
    }
    const LaunchRecords decoded = records.decoded();
    EXPECT_THAT(decoded.intervals, ElementsAre(interval(IntervalKind::turn, 0, 100, 200),
                                               interval(IntervalKind::turn, 0, 200, 300)));
    EXPECT_EQ(decoded.warps.front().turns, 9);
    EXPECT_EQ(decoded.turns_past_budget, 7);
}

TEST(TwinRanks, ATwinServesLaunchesThatUseNoMoreAxes) {
    const Ranks ranks = ranks_of({1, 4, 1}, {256, 1, 1});
    EXPECT_TRUE(ranks.serves(ranks_of({9, 1, 1}, {32, 1, 1})));
    EXPECT_FALSE(ranks.serves(ranks_of({1, 1, 2}, {32, 1, 1})));
    EXPECT_FALSE(ranks.serves(ranks_of({9, 1, 1}, {32, 2, 1})));
}

} // namespace
} // namespace smscope::twin::test
