#include "core/formats/chrome/warp_tracks.h"

namespace smscope {

size_t WarpTracks::place(TimeRange time) {
    if (time.start < last_start_) {
        return 1 + crossing_.place(time);
    }
    last_start_ = time.start;
    while (!open_ends_.empty() && open_ends_.back() <= time.start) {
        open_ends_.pop_back();
    }
    if (!open_ends_.empty() && open_ends_.back() < time.end) {
        return 1 + crossing_.place(time);
    }
    open_ends_.push_back(time.end);
    return 0;
}

} // namespace smscope
