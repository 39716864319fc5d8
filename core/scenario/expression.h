#pragma once

#include "core/scenario/scenario.h"

namespace smscope {

using Variables = std::map<std::string, double>;

/// What a launch's expressions may name: the scenario's knobs, block, block_x/y/z, grid, grid_x/y/z and sms.
Variables variables_of(const Scenario& scenario, const Launch& launch, int sm_count);
/// `text` with each name that is a variable replaced by its value.
std::string substitute(std::string_view text, const Variables& variables);
bool is_reserved_variable(const std::string& name);

/// Arithmetic with ceil, floor, min, max, sqrt, log2, ^ and ?:. Parts split by ',' or ';' give a value each.
std::vector<double> evaluate_all(std::string_view expression, Variables variables);
double evaluate(std::string_view expression, const Variables& variables);

/// Fails unless the value is a whole number from `least` to `most`.
std::int64_t evaluate_whole(std::string_view expression, const Variables& variables, std::int64_t least,
                            std::int64_t most);
Dim3 evaluate_shape(std::string_view expression, const Variables& variables);

} // namespace smscope
