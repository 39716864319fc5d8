#pragma once

#include "core/device/device.h"

#include <cstdint>

namespace smscope::opencl {

/// Some bits of the id that the probe reads for a compute unit.
struct UnitField {
    std::string_view name;
    int offset = 0;
    int bits = 0;

    [[nodiscard]] std::uint32_t mask() const { return ((1U << bits) - 1) << offset; }
    [[nodiscard]] std::uint32_t of(std::uint32_t id) const { return (id & mask()) >> offset; }
};

/// All that differs between the devices that have a probe.
struct Dialect {
    std::string name;
    std::string defines;           ///< Lines of source, which choose the lines of probe.cl.
    std::vector<UnitField> fields; ///< From the largest part of the chip down to the unit.
    UnitField counter;             ///< Units that differ in this read separate clocks.
    double nominal_mhz = 0;        ///< Of the clock; 0 where it has no set rate.

    /// The bits that tell units apart. The others tell of the warp, and the like.
    [[nodiscard]] std::uint32_t unit_mask() const;
    /// "SE1 SH0 CU3"
    [[nodiscard]] std::string label_of(std::uint32_t unit) const;
};

/// The architecture's name for a processor on which PoCL can run the probe.
inline constexpr std::string_view pocl_x86 = "x86-64";

/// Empty where there is no probe.
std::optional<Dialect> dialect_for(const Architecture& arch);

/// What stands before every program.
std::string prelude_for(const std::optional<Dialect>& dialect);

} // namespace smscope::opencl
