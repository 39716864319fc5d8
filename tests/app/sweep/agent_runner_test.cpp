#include "core/client/agent_places.h"
#include "core/client/gpu_runner.h"
#include "tests/support/error_message.h"

#include <filesystem>

namespace smscope::test {
namespace {

TEST(AgentRunner, ARunAfterATimeOutOrABadLaunchWorks) {
    if (!std::filesystem::exists(local_agent_path())) {
        GTEST_SKIP() << "The agent was not built.";
    }
    GpuRunner runner("env SMSCOPE_AGENT_SIMULATE=1");
    Scenario scenario = default_scenario();
    scenario.launches[0].duration_us = 2e6;
    EXPECT_THAT(error_message([&] { runner.run(scenario, {.timeout_s = 0.05}, {}); }),
                mentions("0.05 s", "--timeout"));
    scenario.launches[0].block.threads = {2000};
    EXPECT_THAT(error_message([&] { runner.run(scenario, {}, {}); }), mentions("1,024"));
    const Trace trace = runner.run(default_scenario(), {}, {});
    EXPECT_EQ(trace.launches.at(0).blocks.size(), 1024U);
    EXPECT_EQ(source_of(trace), Source::simulated);
}

} // namespace
} // namespace smscope::test
