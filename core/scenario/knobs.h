#pragma once

#include "core/scenario/scenario.h"

namespace smscope {

/// A setting that the window can show as a slider, and a sweep can vary.
struct Knob {
    enum class Kind { count, bytes, microseconds, flag, choice };

    std::string key;   ///< The scenario key, or a custom knob's name.
    std::string label; ///< In the device's words: "Shared memory", "LDS".
    std::string unit;  ///< "threads"
    Kind kind = Kind::count;
    std::string text;            ///< The value as set_knob() takes it: "16x16"; empty when unset.
    std::optional<double> value; ///< Its size: 256; empty when unset.
    double min = 0;
    double max = 0;
    double step = 1;
    bool logarithmic = false;
    bool optional = false;            ///< Empty text unsets it.
    bool advanced = false;            ///< Belongs under "More".
    std::vector<std::string> choices; ///< For Kind::choice.
    std::string help;
};

/// The knobs that apply to this launch on this device, in display order. A real workload has a block
/// time only when `simulated`. Never fails on a launch that does not fit.
std::vector<Knob> knobs_of(const Scenario& scenario, size_t launch, const Device& device, bool simulated);

/// Sets any launch key, "device", "sm_count" or a custom knob from text such as "16x16", "48K" or
/// "ceil(n / block)". Keys may use '-' for '_'. Empty text restores the default.
void set_knob(Scenario& scenario, size_t launch, std::string_view key, std::string_view text);

/// The index of the launch with this name or, failing that, this number.
size_t find_launch(const Scenario& scenario, std::string_view name);

} // namespace smscope
