#pragma once

#include "core/occupancy/occupancy.h"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace smscope {

/// One launch as the user wrote it. resolve_launch() fills in what follows from the workload.
struct Launch {
    std::string name;
    std::string workload = "spin";    ///< A built-in's name, or the path of a .cu or .ptx file.
    std::string variant;              ///< Of a built-in workload; empty for its first.
    std::optional<std::int64_t> size; ///< A built-in workload's problem size.
    std::optional<int> tile;          ///< Elements staged through shared memory, where the workload has that.
    std::optional<Dim3> grid;
    /// `regs` is exact for `spin` and a cap for the others; 0 means 32, or no cap for a kernel file.
    BlockShape block;
    Dim3 cluster;
    double duration_us = 50;
    double jitter_us = 0;
    bool early_exit = false;
    int stream = 0;
    int priority = 0;
    double at_us = 0;

    // For a kernel file.
    std::string kernel;
    std::vector<std::string> args; ///< Specs; see kernel_arg.h.
    std::map<std::string, std::string> defines;
    std::vector<std::string> include_dirs;
    /// Keys ("grid", "block", "smem") given as expressions of the knobs; a shape's parts are split by ';'.
    std::map<std::string, std::string> expressions;

    bool operator==(const Launch&) const = default;
};

/// A knob that the scenario declares, for use in expressions.
struct CustomKnob {
    std::string name;
    double value = 0;
    std::vector<double> values; ///< The slider's stops, ascending.

    bool operator==(const CustomKnob&) const = default;
};

struct Scenario {
    std::string device = "h200";
    std::optional<int> sm_count;
    std::vector<Launch> launches;
    std::vector<CustomKnob> knobs;
    std::string title;
    std::string description;

    bool operator==(const Scenario&) const = default;
};

/// One `spin` launch named "k0", with every default.
Scenario default_scenario();

/// The catalogue device that the scenario names, with its `sm_count`.
Device device_of(const Scenario& scenario);

bool is_kernel_file(const Launch& launch);

/// Replaces every path that the scenario names: device and kernel files, include folders and .npy fills.
void change_paths(Scenario& scenario, const std::function<std::string(const std::string&)>& change);

/// How long block `index` of a `spin` launch lasts, on the GPU and in the simulator alike.
inline double spin_duration_ns(const Launch& launch, std::uint32_t index) {
    const std::uint32_t hash = index * 2654435761U;
    return 1000 * (launch.duration_us + launch.jitter_us * (hash >> 16) / 65536);
}

} // namespace smscope
