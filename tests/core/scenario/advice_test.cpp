#include "core/device/catalogue.h"
#include "core/occupancy/smem_config.h"
#include "core/scenario/advice.h"
#include "core/scenario/knobs.h"
#include "tests/support/error_message.h"

#include <gtest/gtest.h>

#include <random>

namespace smscope {
namespace {

int blocks_with_knob(const Architecture& arch, const BlockShape& shape, const std::string& knob, int value) {
    Scenario scenario{.launches = {{.block = shape}}};
    set_knob(scenario, 0, knob, std::to_string(value));
    return occupancy(arch, scenario.launches[0].block).blocks_per_sm;
}

TEST(AmdOccupancy, EachResourceSetsItsLimit) {
    struct Case {
        const char* arch;
        BlockShape shape;
        int groups;
        Resource limiter;
    };
    const Case cases[] = {
        {"gfx600", {.threads = {64}, .regs = 8, .smem_bytes = 10240}, 6, Resource::shared_memory},
        {"gfx600", {.threads = {64}, .regs = 8, .smem_bytes = 32769}, 0, Resource::shared_memory},
        {"gfx600", {.threads = {64}, .regs = 8}, 40, Resource::warps},
        {"gfx600", {.threads = {128}, .regs = 8}, 16, Resource::blocks},
        {"gfx600", {.regs = 8, .sgprs = 49}, 9, Resource::scalar_registers},
        {"gfx600", {.regs = 8, .sgprs = 81}, 5, Resource::scalar_registers},
        {"gfx900", {.regs = 8, .sgprs = 80}, 8, Resource::scalar_registers},
        {"gfx900", {.regs = 8, .sgprs = 101}, 6, Resource::scalar_registers},
        {"gfx942", {.threads = {64}, .regs = 32, .sgprs = 92}, 28, Resource::scalar_registers},
        {"gfx906", {.regs = 25}, 9, Resource::registers},
        {"gfx906", {.regs = 257}, 0, Resource::registers},
        {"gfx908", {.regs = 64, .agprs = 128}, 2, Resource::registers},
        {"gfx90a", {.regs = 61, .agprs = 65}, 3, Resource::registers},
        {"gfx942", {.regs = 60, .agprs = 68}, 4, Resource::registers},
        {"gfx950", {.regs = 8, .smem_bytes = 32768}, 4, Resource::shared_memory},
        {"gfx1030", {.threads = {128}, .regs = 65}, 12, Resource::registers},
        {"gfx1030", {.regs = 65, .wave = 64}, 7, Resource::registers},
        {"gfx1100", {.threads = {128}, .regs = 97}, 12, Resource::registers},
        {"gfx1100", {.regs = 8, .sgprs = 106}, 8, Resource::warps},
        {"gfx1201", {.threads = {512}, .regs = 63, .smem_bytes = 65536}, 2, Resource::shared_memory},
        {"gfx1200", {.regs = 8, .smem_bytes = 40960}, 3, Resource::shared_memory},
        {"gfx1200", {.regs = 8, .smem_bytes = 40960, .cu_mode = true}, 1, Resource::shared_memory}};
    for (const Case& known : cases) {
        const Occupancy fit = occupancy(find_device(known.arch).arch, known.shape);
        EXPECT_EQ(fit.blocks_per_sm, known.groups) << "case " << &known - cases;
        EXPECT_EQ(fit.use(known.limiter).limit, known.groups) << "case " << &known - cases;
    }
}

TEST(OccupancyAdvice, EachGainIsTheNearestValueThatFitsMore) {
    std::mt19937 random(5);
    const auto below = [&](int end) { return static_cast<int>(random() % static_cast<unsigned>(end)); };
    int gains = 0;
    for (const Architecture& arch : architectures()) {
        for (int i = 0; i < 8; ++i) {
            BlockShape shape{.threads = {static_cast<std::uint32_t>(1 + below(600))},
                             .regs = 1 + below(128),
                             .smem_bytes = below(1 << (10 + i)),
                             .barriers = below(8),
                             .carveout = i % 2 == 0 ? std::optional(below(100)) : std::nullopt,
                             .sgprs = below(100),
                             .agprs = below(64)};
            const int now = occupancy(arch, shape).blocks_per_sm;
            for (const Gain& gain : nearest_gains(arch, shape)) {
                const int one_short = gain.value + (gain.knob == "carveout" ? -1 : 1);
                EXPECT_GT(gain.blocks_per_sm, now);
                EXPECT_EQ(blocks_with_knob(arch, shape, gain.knob, gain.value), gain.blocks_per_sm);
                EXPECT_LE(blocks_with_knob(arch, shape, gain.knob, one_short), now) << arch.name << gain.text;
                ++gains;
            }
        }
    }
    EXPECT_GT(gains, 200);
}

TEST(OccupancyAdvice, ABlockThatCannotFitNamesTheLimitAndTheValueThatWorks) {
    const Architecture arch = find_device("h200").arch;
    EXPECT_EQ(why_it_does_not_fit(arch, {}), "");
    EXPECT_THAT(why_it_does_not_fit(arch, {.threads = {2048}}),
                test::mentions("limit of 1,024", "At 1,024 threads"));
    EXPECT_THAT(why_it_does_not_fit(arch, {.threads = {1024}, .regs = 65}),
                test::mentions("At 64 registers", "At 896 threads"));
    EXPECT_THAT(why_it_does_not_fit(arch, {.smem_bytes = 300'000}),
                test::mentions("limit of 227 KiB", "At 232,448 B (227 KiB)"));
    EXPECT_THAT(why_it_does_not_fit(arch, {.smem_bytes = 20'000, .smem_config = 16384}),
                test::mentions("configured with 16 KiB", "At 15,360 B (15 KiB)"));
}

TEST(OccupancyAdvice, ABlockThatBreaksSeveralLimitsNamesEach) {
    EXPECT_THAT(
        why_it_does_not_fit(find_device("h200").arch, {.threads = {2048}, .regs = 16, .smem_bytes = 300'000}),
        test::mentions("limit of 1,024", "limit of 227 KiB"));
}

TEST(OccupancyAdvice, TheCurveStepsAtTheFirstByteThatLosesABlock) {
    const Architecture arch = find_device("h200").arch;
    const auto curve = occupancy_curve(arch, {.threads = {128}}, "smem");
    ASSERT_GT(curve.size(), 10U);
    for (size_t i = 1; i < curve.size(); ++i) {
        const auto blocks_at = [&](int bytes) {
            return predicted_occupancy(arch, {.threads = {128}, .smem_bytes = bytes}).blocks_per_sm;
        };
        EXPECT_EQ(blocks_at(curve[i].value), curve[i].blocks_per_sm);
        EXPECT_EQ(blocks_at(curve[i].value - 1), curve[i - 1].blocks_per_sm);
    }
}

} // namespace
} // namespace smscope
