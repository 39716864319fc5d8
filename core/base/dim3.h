#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace smscope {

/// The shape of a grid, block or cluster, or a position in one.
struct Dim3 {
    std::uint32_t x = 1;
    std::uint32_t y = 1;
    std::uint32_t z = 1;

    /// Saturates, so that an absurd shape fails a limit check instead of wrapping.
    [[nodiscard]] std::int64_t count() const {
        const std::uint64_t plane = std::uint64_t{x} * y;
        return z != 0 && plane > std::uint64_t{INT64_MAX} / z ? INT64_MAX
                                                              : static_cast<std::int64_t>(plane * z);
    }

    /// The position of a linear index in this shape; x varies fastest, as in CUDA.
    [[nodiscard]] Dim3 position_of(std::uint32_t index) const {
        return {index % x, index / x % y, index / x / y};
    }

    [[nodiscard]] std::int64_t index_of(Dim3 position) const {
        return position.x + std::int64_t{x} * (position.y + std::int64_t{y} * position.z);
    }

    bool operator==(const Dim3&) const = default;
};

/// Reads "256", "16x16" or "8x8x4".
Dim3 parse_dim3(std::string_view text);
std::string to_string(Dim3 shape);

} // namespace smscope
