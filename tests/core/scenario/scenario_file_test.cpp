#include "core/scenario/resolve_launch.h"
#include "core/scenario/scenario_file.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_directory.h"

#include <gtest/gtest.h>

namespace smscope {
namespace {

constexpr const char* version_1_scenario = "tests/data/versions/scenario-1.json";

TEST(ScenarioFile, AVersion1FileStillOpens) {
    const Scenario scenario = load_scenario(version_1_scenario);
    const Launch first{.name = "first",
                       .grid = Dim3{8, 4},
                       .block = {{16, 16}, 40, 49152, 2, 50, 135168},
                       .cluster = {2},
                       .duration_us = 20,
                       .jitter_us = 2.5,
                       .early_exit = true,
                       .stream = 1,
                       .priority = -1,
                       .at_us = 5};
    const Launch second{.name = "k1",
                        .workload = BuiltIn{"all-pairs"},
                        .variant = "tiled",
                        .size = 5000,
                        .tile = 128,
                        .block = {.sgprs = 30, .agprs = 4, .wave = 64, .cu_mode = true}};
    EXPECT_TRUE(scenario.launches.at(0) == first);
    EXPECT_TRUE(scenario.launches.at(1) == second);
    EXPECT_EQ(scenario.description, "Two lines of text.");
    EXPECT_EQ(device_of(scenario).sm_count, 16);

    const Launch third = resolve_launch(scenario, 2, device_of(scenario));
    EXPECT_EQ(kernel_file_of(third).path, "tests/data/versions/kernels/scale.cu");
    EXPECT_EQ(third.args.at(1), "float[]=tests/data/versions/input.npy");
    EXPECT_EQ(third.block.threads, (Dim3{8, 8}));
    EXPECT_EQ(third.grid, Dim3{64});
    EXPECT_EQ(third.block.smem_bytes, 256);
}

TEST(ScenarioFile, SavedElsewhereItStillNamesTheSameFiles) {
    const test::ScratchDirectory folder;
    const Scenario scenario = load_scenario(std::filesystem::absolute(version_1_scenario));
    save_scenario(scenario, folder / "copy.json");
    EXPECT_TRUE(load_scenario(folder / "copy.json") == scenario);
}

TEST(ScenarioFile, EveryKeyIsOptional) {
    EXPECT_TRUE(parse_scenario("{}", "s") == default_scenario());
    EXPECT_TRUE(parse_scenario(R"({"launches": [{"carveout": null}]})", "s") == default_scenario());
}

TEST(ScenarioFile, ANumberMayBeWrittenAsText) {
    EXPECT_EQ(parse_scenario(R"({"version": "1", "sm_count": "8"})", "s").sm_count, 8);
}

TEST(ScenarioFile, AnErrorNamesTheKeyAndItsLine) {
    const std::pair<const char*, const char*> cases[] = {
        {R"("blok": 64)", "unknown key 'blok'. Did you mean 'block'?"},
        {R"("block": 0)", "block: '0' is not a shape"},
        {R"("block": [1, 2, 3, 4])", "block: '1x2x3x4' is not a shape"},
        {R"("block": true)", "block: "},
        {R"("grid": [])", "grid: "},
        {R"json("grid": "ceil(m / block)")json", "'m' is not a knob"},
        {R"("regs": 1.5)", "regs: '1.5' must be a whole number"},
        {R"("regs": [32])", "regs: "},
        {R"("regs": "")", "regs: "},
        {R"("smem": -1)", "smem: '-1' is not a size"},
        {R"("carveout": 101)", "from 0 to 100"},
        {R"("duration_us": -5)", "duration_us: "},
        {R"("early_exit": "yes")", "true or false"},
        {R"("wave": 48)", "32 or 64"},
        {R"("name": {"a": 1})", "name: "},
        {R"("workload": "gem")", "Did you mean 'gemm'?"},
        {R"("args": "int=1")", "args: expected a list"},
        {R"("args": ["flot[4]"])", "Did you mean 'float'?"}};
    for (const auto& [entry, expected] : cases) {
        const std::string text =
            fmt::format("{{\"launches\": [\n{{\"block\": 32, \"regs\": 32}},\n{{{}}}]}}", entry);
        EXPECT_THAT(test::error_message([&] { parse_scenario(text, "s.json"); }),
                    test::mentions("s.json, line 3, launches[1]: ", expected))
            << entry;
    }
}

TEST(ScenarioFile, AMalformedWholeIsRefusedWithTheCause) {
    const std::pair<const char*, const char*> cases[] = {
        {"", "is empty"},
        {"[]", "expected an object"},
        {R"({"launchs": []})", "Did you mean 'launches'?"},
        {R"({"launches": []})", "at least one launch"},
        {R"({"launches": [7]})", "launches[0]: expected an object"},
        {R"({"version": 2, "novel": 1})", "version 2 scenario, and this smscope reads version 1"},
        {R"({"sm_count": 0})", "sm_count: "},
        {R"({"knobs": {"block": 4}})", "already a built-in knob"},
        {R"({"knobs": {"n": "9:1:1"}})", "must rise"}};
    for (const auto& [text, expected] : cases) {
        EXPECT_THAT(test::error_message([&] { parse_scenario(text, "s.json"); }),
                    test::mentions("s.json", expected));
    }
}

TEST(LaunchFit, AClusterOrGridThatCannotRunSaysWhatWould) {
    const auto reason = [](const char* device, const Launch& launch) {
        const Scenario scenario{.device = device, .launches = {launch}};
        return why_launch_does_not_fit(resolve_launch(scenario, 0, device_of(scenario)), device_of(scenario));
    };
    EXPECT_EQ(reason("h200", {.grid = Dim3{32}, .cluster = {16}}), "");
    EXPECT_THAT(reason("h200", {.grid = Dim3{33}, .cluster = {4}}),
                test::mentions("does not divide", "36 works"));
    EXPECT_THAT(reason("h200", {.cluster = {32}}), test::mentions("cluster", "limit of 16"));
    EXPECT_THAT(reason("a100", {.cluster = {2}}), test::mentions("sm_80", "no clusters"));
    EXPECT_THAT(reason("h200", {.grid = Dim3{1, 65536}}), test::mentions("grid", "65,535"));
}

} // namespace
} // namespace smscope
