#include "core/formats/blocks/inner_rows.h"

#include "core/base/error.h"
#include "core/trace/covering.h"

#include <algorithm>

namespace smscope {
namespace {

constexpr std::string_view how_to_tell_launches_apart = "Tell repeated launches apart by launch_index.";

/// `ranges` are sorted.
std::vector<Warp> warps_spanning(const std::vector<WarpRange>& ranges) {
    std::vector<Warp> warps;
    for (const WarpRange& range : ranges) {
        if (range.warp == WarpRange::whole_block) {
            continue;
        }
        if (warps.empty() || warps.back().block != range.block || warps.back().index != range.warp) {
            warps.push_back({range.start, range.end, range.block, range.warp});
        }
        warps.back().end = std::max(warps.back().end, range.end);
    }
    return warps;
}

} // namespace

std::uint32_t InnerRows::owner_of(const Owner& row) {
    if (owners_.empty() || owners_[last_owner_].position != row.position) {
        const auto [place, is_new] = owner_places_.try_emplace(
            {row.position.x, row.position.y, row.position.z}, static_cast<std::uint32_t>(owners_.size()));
        if (is_new) {
            owners_.push_back(row);
        }
        last_owner_ = place->second;
    }
    Owner& owner = owners_[last_owner_];
    if (owner.sm != row.sm) {
        fail(ErrorKind::bad_input, "this block is on SM {} here, but on SM {} on line {}. {}", row.sm,
             owner.sm, owner.line, how_to_tell_launches_apart);
    }
    owner.time = covering(owner.time, row.time);
    return last_owner_;
}

std::uint16_t InnerRows::label_of(RangeLabel::Kind kind, std::string_view name) {
    auto& by_name = labels_[kind];
    if (const auto known = by_name.find(name); known != by_name.end()) {
        return known->second;
    }
    if (inside_.labels.size() > UINT16_MAX) {
        fail(ErrorKind::bad_input, "the launch has more than 65,536 differently named ranges, the limit.");
    }
    inside_.labels.push_back({kind, name});
    return by_name.emplace(name, static_cast<std::uint16_t>(inside_.labels.size() - 1)).first->second;
}

void InnerRows::add(const Owner& row, const InnerPart& part) {
    const std::uint32_t owner = owner_of(row);
    if (part.kind) {
        inside_.ranges.push_back(
            {row.time.start, row.time.end, owner, part.warp, label_of(*part.kind, part.name), part.number});
    } else {
        inside_.warps.push_back({row.time.start, row.time.end, owner, part.warp});
    }
}

void InnerRows::mark_own_row(Dim3 position) {
    if (const auto place = owner_places_.find({position.x, position.y, position.z});
        place != owner_places_.end()) {
        owners_[place->second].has_own_row = true;
        any_own_row_ = true;
    }
}

void InnerRows::move_into(Inside& inside, Dim3 grid) {
    const auto renumber = [&](std::uint32_t& block) {
        block = static_cast<std::uint32_t>(grid.index_of(owners_[block].position));
    };
    std::ranges::for_each(inside_.warps, renumber, &Warp::block);
    std::ranges::for_each(inside_.ranges, renumber, &WarpRange::block);
    inside_.sort();
    if (has_only_ranges()) {
        inside_.warps = warps_spanning(inside_.ranges);
    }
    const auto twice = std::ranges::adjacent_find(
        inside_.warps, [](const Warp& a, const Warp& b) { return a.block == b.block && a.index == b.index; });
    if (twice != inside_.warps.end()) {
        fail(ErrorKind::bad_input, "warp {} of block {} is given twice. {}", twice->index, twice->block,
             how_to_tell_launches_apart);
    }
    inside_.dropped_ranges = inside.dropped_ranges;
    inside = std::move(inside_);
}

} // namespace smscope
