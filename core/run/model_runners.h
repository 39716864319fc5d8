#pragma once

#include "core/run/runner.h"
#include "core/scenario/pinned_device.h"

#include <memory>

namespace smscope {

/// Predicts a schedule from the knobs alone.
class SimulatorRunner final : public Runner {
public:
    /// Without `device`, each scenario runs on the device that it names.
    explicit SimulatorRunner(std::optional<PinnedDevice> device = {}) : device_(std::move(device)) {}

    [[nodiscard]] RunMethod method() const override { return RunMethod::simulate; }
    Trace run(const Scenario& scenario, const RunOptions& options, const Progress& progress) override;

private:
    std::optional<PinnedDevice> device_;
};

/// Answers "what if": runs scenario_of(*measured), with any knobs turned, through replay().
class ReplayRunner final : public Runner {
public:
    ReplayRunner(std::shared_ptr<const Trace> measured, PinnedDevice device)
        : measured_(std::move(measured)), device_(std::move(device)) {}

    [[nodiscard]] RunMethod method() const override { return RunMethod::replay; }
    Trace run(const Scenario& scenario, const RunOptions& options, const Progress& progress) override;

private:
    std::shared_ptr<const Trace> measured_;
    PinnedDevice device_;
};

} // namespace smscope
