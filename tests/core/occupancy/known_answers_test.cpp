#include "core/device/catalogue.h"
#include "core/occupancy/smem_config.h"
#include "core/scenario/knobs.h"
#include "tests/support/read_table.h"

#include <gtest/gtest.h>

namespace smscope {
namespace {

BlockShape shape_in_row(const test::CsvRow& row, std::initializer_list<const char*> keys) {
    Scenario scenario = default_scenario();
    for (const char* key : keys) {
        set_knob(scenario, 0, key, row.at(key));
    }
    return scenario.launches[0].block;
}

TEST(KnownOccupancy, EveryPublishedCaseMatches) {
    const auto rows = test::read_table("tests/data/occupancy-cases.csv");
    ASSERT_GT(rows.size(), 100U);
    for (const auto& row : rows) {
        const BlockShape shape = shape_in_row(
            row, {"block", "regs", "smem", "sgprs", "agprs", "wave", "cu_mode", "barriers", "smem_config"});
        const Occupancy answer = occupancy(find_device(row.at("device")).arch, shape);
        EXPECT_EQ(answer.blocks_per_sm, std::stoi(row.at("blocks_per_sm"))) << testing::PrintToString(row);
        EXPECT_EQ(answer.warps_per_sm(), std::stoi(row.at("warps_per_sm"))) << testing::PrintToString(row);
    }
}

TEST(KnownOccupancy, CarveoutGivesTheDriversAnswerAndConfigurationTheMeasuredOne) {
    const Architecture arch = find_device("h200").arch;
    const auto rows = test::read_table("tests/data/h200/residency.csv");
    ASSERT_EQ(rows.size(), 600U);
    for (const auto& row : rows) {
        EXPECT_EQ(occupancy(arch, shape_in_row(row, {"block", "regs", "smem", "carveout"})).blocks_per_sm,
                  std::stoi(row.at("driver_blocks_per_sm")))
            << testing::PrintToString(row);
        EXPECT_EQ(occupancy(arch, shape_in_row(row, {"block", "regs", "smem", "carveout", "smem_config"}))
                      .blocks_per_sm,
                  std::stoi(row.at("measured_blocks_per_sm")))
            << testing::PrintToString(row);
    }
}

TEST(KnownOccupancy, PredictedConfigurationIsNearlyAlwaysTheDrivers) {
    const Architecture arch = find_device("h200").arch;
    int launched = 0;
    int right_config = 0;
    int right_residency = 0;
    for (const auto& row : test::read_table("tests/data/h200/residency.csv")) {
        if (!row.at("smem_config").empty()) {
            const Occupancy answer =
                predicted_occupancy(arch, shape_in_row(row, {"block", "regs", "smem", "carveout"}));
            ++launched;
            right_config += answer.smem_config == std::stoi(row.at("smem_config")) ? 1 : 0;
            right_residency += answer.blocks_per_sm == std::stoi(row.at("measured_blocks_per_sm")) ? 1 : 0;
        }
    }
    std::printf("Of %d launches: configuration right for %d, residency for %d\n", launched, right_config,
                right_residency);
    EXPECT_GE(right_config, 0.97 * launched);
    EXPECT_EQ(right_residency, launched);
}

} // namespace
} // namespace smscope
