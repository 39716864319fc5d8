#pragma once

#include <cstdint>
#include <string_view>

namespace smscope {

/// `fill` is a memset, which has no source.
enum class CopyDirection : std::uint8_t { unknown, to_device, to_host, on_device, on_host, to_peer, fill };
enum class MemoryKind : std::uint8_t { unknown, pageable, pinned, device, array, managed };

/// "host to device"; empty when unknown.
std::string_view to_string(CopyDirection direction);
/// "pageable"; empty when unknown.
std::string_view to_string(MemoryKind kind);

/// Where a copy's bytes go.
struct CopyRoute {
    CopyDirection direction = CopyDirection::unknown;
    MemoryKind from = MemoryKind::unknown;
    MemoryKind to = MemoryKind::unknown;

    /// Whether either end is memory of this kind.
    [[nodiscard]] bool touches(MemoryKind kind) const { return from == kind || to == kind; }
    bool operator==(const CopyRoute&) const = default;
};

/// What a profiler's name for a copy tells, as in "Memcpy HtoD (Pageable -> Device)".
CopyRoute route_in_name(std::string_view name);

} // namespace smscope
