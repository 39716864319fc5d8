#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace smscope {

// Files and frames are little-endian on every host.

inline void append_u32(std::string& bytes, std::uint32_t value) {
    for (int shift = 0; shift < 32; shift += 8) {
        bytes.push_back(static_cast<char>(value >> shift));
    }
}

/// `bytes` must hold four bytes at `offset`.
inline std::uint32_t read_u32(std::string_view bytes, size_t offset) {
    std::uint32_t value = 0;
    for (size_t i = 0; i < 4; ++i) {
        value |= std::uint32_t{static_cast<unsigned char>(bytes[offset + i])} << (8 * i);
    }
    return value;
}

} // namespace smscope
