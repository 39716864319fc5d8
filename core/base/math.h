#pragma once

#include <algorithm>
#include <vector>

namespace smscope {

template <typename T>
constexpr T ceil_div(T value, T divisor) {
    return (value + divisor - 1) / divisor;
}

template <typename T>
constexpr T round_up(T value, T unit) {
    return ceil_div(value, unit) * unit;
}

template <typename T>
constexpr T round_down(T value, T unit) {
    return value / unit * unit;
}

/// The middle value, or the mean of the middle two. There must be one.
template <typename T>
double median(std::vector<T> values) {
    std::ranges::sort(values);
    const auto lower = static_cast<double>(values[(values.size() - 1) / 2]);
    const auto upper = static_cast<double>(values[values.size() / 2]);
    return (lower + upper) / 2;
}

} // namespace smscope
