#include "gpu/cuda/twin/cubin/bytes.h"

#include <array>
#include <charconv>

namespace smscope::twin {

std::string hex(std::uint64_t value) {
    std::array<char, 16> digits{};
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr;
    return "0x" + std::string(digits.data(), end);
}

std::string_view string_at(ByteView bytes, std::uint64_t offset) {
    const std::string_view all(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const std::size_t end = all.find('\0', offset);
    require_well_formed(end != std::string_view::npos, "a name has no end");
    return all.substr(offset, end - offset);
}

} // namespace smscope::twin
