#include "core/trace/turns.h"

#include <utility>

namespace smscope {

std::span<const WarpRange> leading_warp_ranges(const Inside& inside, std::span<const WarpRange> of_block) {
    std::span<const WarpRange> leading;
    std::pair<size_t, Ticks> most_and_latest{0, INT64_MIN};
    for_each_run(of_block, &WarpRange::warp, [&](std::span<const WarpRange> of_warp) {
        std::pair<size_t, Ticks> turns_and_end{0, INT64_MIN};
        for (const WarpRange& range : of_warp) {
            if (is_turn(inside, range)) {
                turns_and_end = {turns_and_end.first + 1, std::max(turns_and_end.second, range.end)};
            }
        }
        if (turns_and_end > most_and_latest) {
            most_and_latest = turns_and_end;
            leading = of_warp;
        }
    });
    return leading;
}

} // namespace smscope
