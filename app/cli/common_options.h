#pragma once

#include "core/device/device.h"

#include <CLI/CLI.hpp>

#include <optional>

namespace smscope {

/// --gpu, --opencl and --via.
struct TargetOptions {
    std::optional<int> gpu;
    std::optional<int> opencl;
    std::string via;

    void addTo(CLI::App& parser);
    [[nodiscard]] GpuApi api() const { return opencl ? GpuApi::opencl : GpuApi::cuda; }
    /// Among the devices of api().
    [[nodiscard]] int index() const { return opencl.value_or(gpu.value_or(0)); }
};

CLI::Option* addViaOption(CLI::App& parser, std::string& prefix);
void addScenarioArgument(CLI::App& parser, std::string& path);
void addOutputOption(CLI::App& parser, std::string& path);
/// --range and --gpu, which choose_scope() reads.
void addScopeOptions(CLI::App& parser, std::string& range, std::optional<int>& gpu);
void addTimeoutOption(CLI::App& parser, double& seconds);

/// Unlike CLI::Range, this refuses "nan", which is neither below nor above anything.
CLI::Validator numberBetween(double least, double most);

} // namespace smscope
