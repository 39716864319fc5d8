#include "gpu/record/spool/arena.h"
#include "gpu/record/spool/record_view.h"
#include "gpu/record/spool/repeats.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace smscope::spool {
namespace {

TEST(Arena, NeverOverlapsRegionsAndGetsAllItsRoomBack) {
    constexpr std::uint64_t size = 1 << 16;
    Arena arena(size);
    std::vector<Region> held;
    std::mt19937 random(1);
    for (int step = 0; step < 5'000; ++step) {
        if (const auto region = arena.take(random() % 5'000 + 1)) {
            ASSERT_LE(region->end(), size);
            ASSERT_EQ(region->offset % address_unit, 0U);
            ASSERT_TRUE(std::ranges::none_of(held, [&](Region other) {
                return other.offset < region->end() && region->offset < other.end();
            }));
            held.push_back(*region);
        } else {
            const auto freed = held.begin() + static_cast<std::ptrdiff_t>(random() % held.size());
            arena.give_back(*freed);
            held.erase(freed);
        }
    }
    EXPECT_FALSE(arena.has_headroom());
    std::ranges::for_each(held, [&](Region region) { arena.give_back(region); });
    EXPECT_EQ(arena.take(size), (Region{0, size}));
}

TEST(Repeats, AreSampledOnlyWhileTheyAgree) {
    Repeats repeats;
    const auto marked_of_32 = [&] {
        int marked = 0;
        for (int launch = 0; launch < 32; ++launch) {
            marked += repeats.needs_marker() ? 1 : 0;
        }
        return marked;
    };
    EXPECT_EQ(marked_of_32(), 32);
    for (const std::int64_t drain_ns : {50'000, 53'000, 47'000}) {
        repeats.observe(drain_ns);
    }
    EXPECT_EQ(marked_of_32(), 2);
    repeats.observe(90'000);
    EXPECT_EQ(marked_of_32(), 32);
}

TEST(BlockRecord, KeepsItsTimeAcrossTheWrapOfItsBits) {
    constexpr std::int64_t wrap = std::int64_t{6'388} << (64 - timer_shift);
    for (const std::int64_t time : {wrap - 5, wrap + 5}) {
        const std::uint64_t word = static_cast<std::uint64_t>(time) << timer_shift | 0xffff;
        EXPECT_EQ(start_ns_of(word, wrap - 1'000), time);
        EXPECT_EQ(start_ns_of(word, wrap + 1'000), time);
    }
}

} // namespace
} // namespace smscope::spool
