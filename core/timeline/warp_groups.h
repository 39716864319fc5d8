#pragma once

#include "core/timeline/inside_index.h"

namespace smscope {

/// Warps of one block that behave alike: they go through the same turns and phases at nearly the same times.
struct WarpGroup {
    std::vector<int> warps;           ///< Ascending. WarpRange::whole_block is in a group of its own.
    TimeRange life;                   ///< From the first start to the last end.
    std::span<const RangeLane> lanes; ///< Of one of them: the block's leading warp, if that is among them.
};

/// In order of their first warps. While there would be more than `most`, times are compared less strictly;
/// warps that do different things never share a group. The cost follows the warps, not their ranges.
std::vector<WarpGroup> warp_groups(const InsideIndex& index, const Block& block, size_t most);

} // namespace smscope
