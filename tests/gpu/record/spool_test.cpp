#include "gpu/cuda/inject/exchange/record_view.h"
#include "gpu/record/spool/arena.h"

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
            ASSERT_EQ(region->offset % region_alignment, 0U);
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

TEST(BlockRecord, KeepsItsTimeAcrossTheWrapOfItsBits) {
    constexpr std::int64_t wrap = std::int64_t{6'388} << (64 - hooks::timer_shift);
    for (const std::int64_t time : {wrap - 5, wrap + 5}) {
        const std::uint64_t word = static_cast<std::uint64_t>(time) << hooks::timer_shift | 0xffff;
        EXPECT_EQ(hooks::start_ns_of(word, wrap - 1'000), time);
        EXPECT_EQ(hooks::start_ns_of(word, wrap + 1'000), time);
    }
}

} // namespace
} // namespace smscope::spool
