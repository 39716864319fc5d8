#pragma once

#include "core/analysis/compare.h"

namespace smscope {

/// A heading and as many of the changes as a figure has room for, each as four cells.
std::vector<std::vector<std::string>> comparison_summary(const Comparison& comparison);

} // namespace smscope
