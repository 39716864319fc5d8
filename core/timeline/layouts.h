#pragma once

#include "core/timeline/timeline.h"

namespace smscope {

/// The most estimated blocks that a timeline keeps.
inline constexpr std::int64_t max_layout_blocks = 2'000'000;

/// The on-demand launches worth laying out: `selected`, then those wide enough to see, widest first, as
/// far as max_layout_blocks allows. Empty if the timeline has them all.
std::vector<size_t> launches_to_lay_out(const Timeline& timeline, const Columns& columns,
                                        std::optional<size_t> selected = {});

/// The same trace with `wanted` laid out, and as many of its earlier layouts as there is room for.
TimelinePtr with_layouts(const Timeline& timeline, const std::vector<size_t>& wanted, Metric metric,
                         const Progress& progress = {});

} // namespace smscope
