#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace smscope::spool {

inline constexpr std::uint64_t region_alignment = 256;

struct Region {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;

    [[nodiscard]] std::uint64_t end() const { return offset + bytes; }
    bool operator==(const Region&) const = default;
};

/// Each of the results can be copied at once. `regions` are in order of offset.
std::vector<Region> with_neighbours_joined(std::span<const Region> regions);

/// Shares out the GPU buffer. Regions come back in any order, so one long kernel holds up no others.
/// Successive regions are neighbours where possible, and can be fetched with one copy.
class Arena {
public:
    explicit Arena(std::uint64_t bytes = 0);

    /// The size is rounded up to region_alignment.
    std::optional<Region> take(std::uint64_t bytes);
    void give_back(Region region);

    /// Whether half of the buffer is free in one piece.
    [[nodiscard]] bool has_headroom() const;

private:
    std::uint64_t bytes_;
    std::map<std::uint64_t, std::uint64_t> free_; ///< Sizes by offset; no two pieces touch.
};

} // namespace smscope::spool
