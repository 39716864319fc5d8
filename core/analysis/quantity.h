#pragma once

#include "core/trace/trace.h"

namespace smscope {

/// One figure of a trace or a kernel: its names, its value, and how to show that. Printers need to know no
/// more, so a new figure is one line where it is made.
struct Quantity {
    enum class Unit { text, count, bytes, ratio, share, nanoseconds, cycles };

    std::string_view key;   ///< For programs: "duration_ns".
    std::string_view label; ///< For people: "Duration".
    Unit unit = Unit::text;
    std::optional<double> number; ///< Empty for text, and when the trace cannot tell.
    std::string text;
    bool less_is_better = false;

    /// "207.4 µs"; empty when the trace cannot tell.
    [[nodiscard]] std::string shown() const;
    /// For programs. A key that ends in _ns never gets a number of cycles.
    [[nodiscard]] std::optional<double> value() const { return unit == Unit::cycles ? std::nullopt : number; }
};

} // namespace smscope
