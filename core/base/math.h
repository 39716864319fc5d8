#pragma once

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

} // namespace smscope
