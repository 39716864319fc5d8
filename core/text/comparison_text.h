#pragma once

#include "core/analysis/compare.h"

namespace smscope {

/// "B takes 144.2 µs, 30% less than A's 207.4 µs."
std::string headline_of(const Comparison& comparison);
/// "-63.2 µs (-30%)" or "+12 points"; empty for a figure that has no such difference.
std::string change_text(const ComparisonRow& row);

/// With `all`, also the rows that did not change. `top` limits the kernels.
std::string comparison_text(const Comparison& comparison, bool all, size_t top);
std::string comparison_json(const Comparison& comparison);

} // namespace smscope
