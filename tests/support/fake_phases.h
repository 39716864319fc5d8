#pragma once

#include "gpu/cuda/twin/phase_log.h"

#include <array>
#include <cstring>
#include <optional>
#include <string>

namespace smscope::test {

/// What a warp writes as it passes one of the macros for phases.
struct FakeStamp {
    enum Kind : std::uint8_t { begin = 1, end, mark };

    Kind kind = mark;
    std::string name;
    std::uint64_t timer = 0;
    std::uint32_t block = 0;
    std::uint32_t warp = 0;
    std::optional<std::int32_t> number;
};

/// Appends to a log in the host's memory, in the format that docs/phases.md defines.
inline void write_stamp(const twin::PhaseLog& log, const FakeStamp& stamp) {
    std::string bytes(20, '\0');
    bytes += stamp.name;
    const auto units = static_cast<std::uint32_t>((bytes.size() + 15) / 16);
    bytes.resize(size_t{units} * 16);
    const std::uint32_t flags = (units - 2) << 8 | (stamp.number ? 0x80U : 0) | stamp.kind << 5 | stamp.warp;
    const std::array<std::uint32_t, 5> words{
        static_cast<std::uint32_t>(stamp.timer), static_cast<std::uint32_t>(stamp.timer >> 32) << 12 | flags,
        stamp.block, 0, static_cast<std::uint32_t>(stamp.number.value_or(0))};
    std::memcpy(bytes.data(), words.data(), sizeof words);

    char* queue = reinterpret_cast<char*>(log.address) +
                  ((stamp.block + stamp.warp) & log.queue_mask) * log.queue_bytes();
    std::array<std::uint32_t, 2> counts{};
    std::memcpy(counts.data(), queue, sizeof counts);
    if (1 + counts[0] + units <= log.queue_units) {
        bytes.copy(queue + size_t{16} * (1 + counts[0]), bytes.size());
    }
    counts = {counts[0] + units, counts[1] + (stamp.kind == FakeStamp::end ? 0 : 1)};
    std::memcpy(queue, counts.data(), sizeof counts);
}

} // namespace smscope::test
