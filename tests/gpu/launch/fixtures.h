#pragma once

#include "core/base/json.h"
#include "core/scenario/scenario_file.h"
#include "gpu/agent/backend.h"
#include "tests/support/error_message.h"

namespace smscope::test {

inline Scenario scenario_with(const std::string& launches, const std::string& knobs = "") {
    return scenario_from_json(
        parse_json(R"({"knobs": {)" + knobs + R"(}, "launches": [)" + launches + "]}", "test"), "test");
}

inline Scenario style_scenario(const std::string& kernel, const std::string& keys,
                               const std::string& knobs = R"("n": 100003)") {
    return scenario_with(
        fmt::format(R"({{"workload": "tests/data/kernels/styles.cu", "kernel": "{}", {}}})", kernel, keys),
        knobs);
}

/// Skips without a GPU.
class OnGpu : public testing::Test {
protected:
    static Backend& backend() {
        // Never destroyed: the driver may be gone by then.
        static Backend* const one = make_cuda_backend().release();
        return *one;
    }

    void SetUp() override {
        if (const AgentInventory found = backend().inventory(); found.gpus.empty()) {
            GTEST_SKIP() << found.components.front().detail;
        }
    }

    static Trace run(const Scenario& scenario, const RunOptions& options = {}) {
        return backend().run(scenario, options, {});
    }
};

} // namespace smscope::test
