#pragma once

#include <algorithm>
#include <vector>

namespace smscope {

/// Which of an even number of values is their median: one of the two in the middle, or the mean of those.
enum class Middle { lower, mean, upper };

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
double median(std::vector<T> values, Middle middle = Middle::mean) {
    const auto upper = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, upper);
    if (values.size() % 2 == 1 || middle == Middle::upper) {
        return static_cast<double>(*upper);
    }
    const auto lower = static_cast<double>(*std::max_element(values.begin(), upper));
    return middle == Middle::lower ? lower : (lower + static_cast<double>(*upper)) / 2;
}

} // namespace smscope
