#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace smscope {

/// One thing that must hold before a device's pictures count as measured.
struct CheckResult {
    std::string name; ///< "probe", "groups", "units" or "clock"
    bool passed = false;
    std::string detail; ///< A sentence, with the figures.
};

/// How the probe fared on an OpenCL device.
struct SelfCheck {
    std::vector<CheckResult> checks;
    double clock_mhz = 0;                ///< Of the clock that the probe reads; 0 if not found.
    std::vector<std::uint32_t> unit_ids; ///< As the hardware numbers them, ascending.

    /// The first check that failed; null if none did.
    [[nodiscard]] const CheckResult* failure() const {
        for (const CheckResult& check : checks) {
            if (!check.passed) {
                return &check;
            }
        }
        return nullptr;
    }
    [[nodiscard]] bool passed() const { return !checks.empty() && failure() == nullptr; }
};

} // namespace smscope
