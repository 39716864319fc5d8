#pragma once

// Checked access to a cubin's bytes. Inside the rewriter a Refusal is thrown; twin.cpp returns it.

#include "gpu/cuda/twin/refusal.h"

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

namespace smscope::twin {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

[[noreturn]] inline void refuse(Reason reason, std::string_view detail) {
    throw Refusal{reason, std::string(detail)};
}

inline void require_well_formed(bool condition, std::string_view what) {
    if (!condition) {
        refuse(Reason::malformed_cubin, what);
    }
}

[[nodiscard]] std::string hex(std::uint64_t value);

[[nodiscard]] inline ByteView slice(ByteView bytes, std::uint64_t offset, std::uint64_t size) {
    require_well_formed(offset <= bytes.size() && size <= bytes.size() - offset, "an offset is out of range");
    return bytes.subspan(offset, size);
}

template <class T>
[[nodiscard]] T read_at(ByteView bytes, std::uint64_t offset) {
    T value;
    std::memcpy(&value, slice(bytes, offset, sizeof value).data(), sizeof value);
    return value;
}

template <class T>
[[nodiscard]] std::vector<T> read_all(ByteView bytes) {
    require_well_formed(bytes.size() % sizeof(T) == 0, "a table ends inside an entry");
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) {
        std::memcpy(values.data(), bytes.data(), bytes.size());
    }
    return values;
}

/// The string that starts at `offset` and ends with a zero byte.
[[nodiscard]] std::string_view string_at(ByteView bytes, std::uint64_t offset);

template <class T>
void write_at(Bytes& bytes, std::uint64_t offset, const T& value) {
    static_cast<void>(slice(bytes, offset, sizeof value));
    std::memcpy(bytes.data() + offset, &value, sizeof value);
}

template <class Range>
void append_all(Bytes& bytes, const Range& values) {
    const ByteView added = std::as_bytes(std::span(values));
    bytes.insert(bytes.end(), added.begin(), added.end());
}

template <class T>
void append(Bytes& bytes, const T& value) {
    append_all(bytes, std::span(&value, 1));
}

[[nodiscard]] constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
    return (value + unit - 1) / unit * unit;
}

} // namespace smscope::twin
