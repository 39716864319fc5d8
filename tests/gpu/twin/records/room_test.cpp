#include "gpu/cuda/twin/room.h"

#include <gtest/gtest.h>

namespace smscope::twin {
namespace {

TEST(Room, TheBudgetOfStampsShrinksUntilALaunchFitsItsShare) {
    const Room room{.share_bytes = 2048 * 100};
    EXPECT_EQ(stamp_budget_for(100, room), full_stamp_budget);
    EXPECT_EQ(stamp_budget_for(101, room), 58);
    EXPECT_EQ(stamp_budget_for(401, room), 10);
    EXPECT_EQ(stamp_budget_for(1'000'000, room), 2);
}

TEST(Room, OnlyBlocksAreKeptWhereWarpsCannotFit) {
    EXPECT_EQ(depth_for(Depth::loops, 100, {.most_bytes = 1600}), Depth::loops);
    EXPECT_EQ(depth_for(Depth::loops, 101, {.most_bytes = 1600}), Depth::blocks);
}

TEST(Room, ALogOfPhasesHasNoMoreQueuesThanBlocksAndKeepsToItsShare) {
    const Room room{.share_bytes = 16 << 20};
    EXPECT_EQ(phase_log_for(3, 1, room).queue_mask, 1);
    EXPECT_EQ(phase_log_for(3, 1, room).bytes(), 3 << 18);
    EXPECT_EQ(phase_log_for(std::uint64_t{1} << 62, 32, room).bytes(), room.share_bytes);
    EXPECT_EQ(phase_log_for(1000, 8, {}).bytes(), 64 << 10);
}

} // namespace
} // namespace smscope::twin
