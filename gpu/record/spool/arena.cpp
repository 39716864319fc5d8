#include "gpu/record/spool/arena.h"

#include "core/base/math.h"

#include <algorithm>

namespace smscope::spool {

std::vector<Region> with_neighbours_joined(std::span<const Region> regions) {
    std::vector<Region> runs;
    for (const Region region : regions) {
        if (!runs.empty() && runs.back().end() == region.offset) {
            runs.back().bytes += region.bytes;
        } else {
            runs.push_back(region);
        }
    }
    return runs;
}

Arena::Arena(std::uint64_t bytes) : bytes_(round_down<std::uint64_t>(bytes, region_alignment)) {
    if (bytes_ > 0) {
        free_[0] = bytes_;
    }
}

std::optional<Region> Arena::take(std::uint64_t bytes) {
    if (bytes == 0 || bytes > bytes_) {
        return std::nullopt;
    }
    bytes = round_up<std::uint64_t>(bytes, region_alignment);
    const auto piece = std::ranges::find_if(free_, [&](const auto& free) { return free.second >= bytes; });
    if (piece == free_.end()) {
        return std::nullopt;
    }
    const Region region{piece->first, bytes};
    // The map's node is used again, since this is on the path of every launch.
    if (auto rest = free_.extract(piece); rest.mapped() > bytes) {
        rest.key() += bytes;
        rest.mapped() -= bytes;
        free_.insert(std::move(rest));
    }
    return region;
}

void Arena::give_back(Region region) {
    if (const auto after = free_.find(region.end()); after != free_.end()) {
        region.bytes += after->second;
        free_.erase(after);
    }
    const auto next = free_.lower_bound(region.offset);
    if (next != free_.begin()) {
        if (auto& before = *std::prev(next); before.first + before.second == region.offset) {
            before.second += region.bytes;
            return;
        }
    }
    free_[region.offset] = region.bytes;
}

bool Arena::has_headroom() const {
    return std::ranges::any_of(free_, [&](const auto& free) { return free.second >= bytes_ / 2; });
}

} // namespace smscope::spool
