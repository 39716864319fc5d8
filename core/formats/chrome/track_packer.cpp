#include "core/formats/chrome/track_packer.h"

#include <algorithm>

namespace smscope {

size_t TrackPacker::place(TimeRange time) {
    if (free_from_[1] > time.start) {
        double_tracks();
    }
    const size_t first_leaf = free_from_.size() / 2;
    size_t leaf = 1;
    while (leaf < first_leaf) {
        leaf = free_from_[2 * leaf] <= time.start ? 2 * leaf : 2 * leaf + 1;
    }
    // A viewer would nest the next slice inside, or around, an empty one that starts with it.
    free_from_[leaf] = std::max(time.end, time.start + 1);
    for (size_t node = leaf / 2; node > 0; node /= 2) {
        free_from_[node] = std::min(free_from_[2 * node], free_from_[2 * node + 1]);
    }
    return leaf - first_leaf;
}

void TrackPacker::double_tracks() {
    const size_t tracks = free_from_.size() / 2;
    std::vector<Ticks> tree(4 * tracks, always_free);
    std::copy_n(&free_from_[tracks], tracks, &tree[2 * tracks]);
    for (size_t node = 2 * tracks - 1; node > 0; --node) {
        tree[node] = std::min(tree[2 * node], tree[2 * node + 1]);
    }
    free_from_ = std::move(tree);
}

} // namespace smscope
