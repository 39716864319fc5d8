#include "core/base/dim3.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <array>
#include <cmath>

namespace smscope {

Dim3 parse_dim3(std::string_view text) {
    const std::string lower = to_lower(text);
    const auto parts = split(lower, 'x');
    std::array<std::uint32_t, 3> sizes{1, 1, 1};
    for (size_t i = 0; i < parts.size(); ++i) {
        const auto size = parse_number(parts[i]);
        if (i == sizes.size() || !size || *size < 1 || *size > INT32_MAX || *size != std::floor(*size)) {
            fail(ErrorKind::bad_input,
                 "'{}' is not a shape: give up to three whole numbers from 1 to 2147483647, as in 256 or "
                 "16x16.",
                 text);
        }
        sizes[i] = static_cast<std::uint32_t>(*size);
    }
    return {sizes[0], sizes[1], sizes[2]};
}

std::string to_string(Dim3 shape) {
    if (shape.z != 1) {
        return fmt::format("{}x{}x{}", shape.x, shape.y, shape.z);
    }
    return shape.y != 1 ? fmt::format("{}x{}", shape.x, shape.y) : std::to_string(shape.x);
}

} // namespace smscope
