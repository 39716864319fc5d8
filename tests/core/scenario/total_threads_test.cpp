#include "core/analysis/compare.h"
#include "core/base/json.h"
#include "core/base/note_codes.h"
#include "core/device/catalogue.h"
#include "core/run/model_runners.h"
#include "core/run/replay.h"
#include "core/run/simulate/simulate.h"
#include "core/run/sweep/meters.h"
#include "core/run/unequal_work.h"
#include "core/scenario/resolve_launch.h"
#include "core/scenario/scenario_file.h"
#include "core/scenario/total_threads.h"
#include "tests/support/error_message.h"

namespace smscope::test {
namespace {

Scenario toy_scenario_of(const std::string& launch, const std::string& knobs = "{}") {
    return parse_scenario(R"({"device": "toy", "knobs": )" + knobs + R"(, "launches": [{)" + launch + "}]}",
                          "test");
}

std::string resolved_grid_text(const Scenario& scenario) {
    return to_string(*resolve_launch(scenario, 0, device_of(scenario)).grid);
}

Sweep simulated_toy_sweep(const std::string& launch, const std::vector<std::string>& over) {
    std::vector<SweepAxis> axes;
    std::ranges::transform(over, std::back_inserter(axes), parse_sweep_axis);
    Sweep sweep = plan_sweep(axes);
    SimulatorRunner runner;
    run_sweep(sweep, scenario_meter(toy_scenario_of(launch, R"({"n": 10000})"), 0, runner, {}, 1), {});
    return sweep;
}

TEST(TotalThreads, TheGridFollowsTheBlockAndSurvivesSaving) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {R"("total_threads": 1000, "block": 100)", "10"},
        {R"("total_threads": 1001, "block": 100)", "11"},
        {R"("total_threads": 1024, "block": [16, 16])", "4"},
        {R"("total_threads": 1000, "block": 100, "cluster": 4)", "12"},
        {R"("total_threads": 1000, "block": 100, "cluster": [2, 2])", "6x2"},
        {R"("total_threads": [100, 64], "block": [32, 8])", "4x8"},
        {R"("total_threads": 10240000000, "block": 1024)", "10000000"},
        {R"("total_threads": "n * n", "block": 1000)", "10000000"},
        {R"("total_threads": ["n", 64], "block": [100, 8])", "1000x8"},
        {R"("total_threads": 64, "workload": "vector-add", "size": 1024)", "4"}};
    for (const auto& [launch, grid] : cases) {
        const Scenario scenario = toy_scenario_of(launch, R"({"n": 100000})");
        EXPECT_EQ(resolved_grid_text(scenario), grid) << launch;
        EXPECT_EQ(scenario_from_json(scenario_to_json(scenario), "saved"), scenario) << launch;
    }
    const Scenario sized = toy_scenario_of(R"("total_threads": 512, "smem": "4 * grid")");
    EXPECT_EQ(resolve_launch(sized, 0, device_of(sized)).block.smem_bytes, 8);
}

TEST(TotalThreads, OnlyOneOfItAndTheGridHolds) {
    EXPECT_THAT(error_message([] { toy_scenario_of(R"("total_threads": 512, "grid": 4)"); }),
                mentions("only one"));
    EXPECT_THAT(error_message([] { toy_scenario_of(R"("total_threads": 0)"); }),
                mentions("total_threads", "from 1"));
    EXPECT_THAT(
        error_message([] { resolved_grid_text(toy_scenario_of(R"("total_threads": 1e12, "block": 1)")); }),
        mentions("larger blocks"));
    Scenario scenario = toy_scenario_of(R"("total_threads": 512)");
    set_knob(scenario, 0, "grid", "7");
    EXPECT_EQ(resolved_grid_text(scenario), "7");
    set_knob(scenario, 0, "total-threads", "1024");
    EXPECT_EQ(resolved_grid_text(scenario), "4");
}

TEST(TotalThreads, AScenariosOwnKnobOfThatNameWins) {
    Scenario scenario = toy_scenario_of(R"("grid": "total_threads / 100")", R"({"total_threads": 300})");
    set_knob(scenario, 0, "total_threads", "500");
    EXPECT_EQ(resolved_grid_text(scenario), "5");
    const Sweep sweep = plan_sweep({parse_sweep_axis("total_threads=100,200")});
    EXPECT_EQ(error_message([&] { check_sweep_knobs(scenario, 0, sweep, RunMethod::simulate); }), "");
}

TEST(TotalThreads, KeepingTheWorkDoesNotDriftAndKeepsAKernelsShape) {
    const Device toy = find_device("toy");
    const auto grid_after = [&](Scenario scenario, const std::vector<std::string>& blocks) {
        for (const std::string& block : blocks) {
            const Scenario before = scenario;
            set_knob(scenario, 0, "block", block);
            keep_work(scenario, before, toy);
        }
        return resolved_grid_text(scenario);
    };
    EXPECT_EQ(grid_after(toy_scenario_of(R"("grid": 7, "block": 64)"), {"96", "1024", "160", "64"}), "7");
    EXPECT_EQ(grid_after(toy_scenario_of(R"("grid": [4, 4], "block": 64)"), {"128"}), "8");
    EXPECT_EQ(
        grid_after(toy_scenario_of(R"("workload": "k.cu", "grid": [4, 4], "block": [16, 16])"), {"32x8"}),
        "2x8");
    EXPECT_EQ(grid_after(toy_scenario_of(R"("grid": "2 * sms")"), {"64"}), "8");
    EXPECT_EQ(grid_after(toy_scenario_of(R"("workload": "uneven", "variant": "shares", "grid": 4)"), {"64"}),
              "4");
}

TEST(UnequalWork, ASweepsPointsCompeteOnlyWhereItIsEqual) {
    struct Case {
        std::string launch;
        std::vector<std::string> over;
        int best;
        bool unequal;
    };
    const std::vector<Case> cases{{R"("grid": 100)", {"block=64,640"}, 0, true},
                                  {R"("total_threads": 10000)", {"block=64,96,640"}, 1, false},
                                  {"\"grid\": \"ceil(n / block)\"", {"block=64,96,640"}, 1, false},
                                  {"\"grid\": \"ceil(n / block)\"", {"n=10000,20000"}, 0, true},
                                  {R"("grid": 100)", {"block=64,640", "smem=0,100K"}, 2, true},
                                  {R"("grid": 100)", {"block=64,2048"}, 1, false},
                                  {R"("grid": 100)", {"duration_us=10,20"}, 0, true},
                                  {R"("workload": "vector-add", "size": 9999)", {"block=64,640"}, 1, false},
                                  {R"("workload": "vector-add")", {"size=1000,2000"}, 0, true}};
    for (const Case& each : cases) {
        const Sweep sweep = simulated_toy_sweep(each.launch, each.over);
        EXPECT_EQ(std::ranges::count_if(sweep.points, &SweepPoint::best), each.best)
            << each.launch << each.over[0];
        EXPECT_EQ(sweep_verdict(sweep).find("unequal work") != std::string::npos, each.unequal)
            << each.launch;
    }
    EXPECT_THAT(sweep_csv(simulated_toy_sweep(R"("grid": 100)", {"block=64,640"})),
                mentions("problem,work", "6,400 threads", "64,000 threads"));
}

TEST(UnequalWork, AComparisonSaysSoAndGivesNoVerdict) {
    const Trace large = simulate(toy_scenario_of(R"("grid": 100, "block": 640)"));
    const Comparison unequal = compare(large, simulate(toy_scenario_of(R"("grid": 100, "block": 64)")));
    EXPECT_EQ(std::ranges::count(unequal.notes, NoteCode::work_differs, &Note::code), 1);
    EXPECT_EQ(unequal.rows.front().verdict, ComparisonRow::Verdict::none);
    const Comparison equal = compare(large, simulate(toy_scenario_of(R"("grid": 1000, "block": 64)")));
    EXPECT_EQ(equal.rows.front().verdict, ComparisonRow::Verdict::better);

    const Device toy = find_device("toy");
    EXPECT_TRUE(unequal_work(large, replay(large, toy_scenario_of(R"("grid": 100, "block": 64)"), toy)));
    EXPECT_FALSE(
        unequal_work(large, replay(large, toy_scenario_of(R"("total_threads": 64000, "block": 96)"), toy)));
}

} // namespace
} // namespace smscope::test
