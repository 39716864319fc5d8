#include "core/trace/inside.h"

#include "core/base/error.h"

#include <algorithm>
#include <tuple>

namespace smscope {
namespace {

template <typename Item, typename Key>
void sort_unless_sorted(std::vector<Item>& items, Key key) {
    if (!std::ranges::is_sorted(items, {}, key)) {
        std::ranges::stable_sort(items, {}, key);
    }
}

} // namespace

std::uint16_t Inside::label_index(const RangeLabel& label) {
    const auto index = static_cast<size_t>(std::ranges::find(labels, label) - labels.begin());
    if (index > UINT16_MAX) {
        fail(ErrorKind::bad_input, "A launch has more than 65,536 differently named ranges, the limit.");
    }
    if (index == labels.size()) {
        labels.push_back(label);
    }
    return static_cast<std::uint16_t>(index);
}

void Inside::sort() {
    sort_unless_sorted(warps, [](const Warp& warp) { return std::tuple(warp.block, warp.index); });
    sort_unless_sorted(ranges, [](const WarpRange& range) {
        return std::tuple(range.block, range.warp, range.start, -range.end);
    });
}

std::span<const Warp> Inside::warps_of(std::uint32_t block) const {
    return std::ranges::equal_range(warps, block, {}, &Warp::block);
}

std::span<const WarpRange> Inside::ranges_of(std::uint32_t block) const {
    return std::ranges::equal_range(ranges, block, {}, &WarpRange::block);
}

} // namespace smscope
