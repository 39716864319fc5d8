#pragma once

#include "core/client/validate.h"

namespace smscope {

/// The share that is predicted well, and a table of the misses.
std::string validation_text(const Validation& validation);
/// Every scenario, with its measured and predicted times.
std::string validation_json(const Validation& validation);

} // namespace smscope
