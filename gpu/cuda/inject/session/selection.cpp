#include "gpu/cuda/inject/session/selection.h"

namespace smscope::inject {

bool Selection::take() {
    const std::lock_guard lock(mutex_);
    return filter_.take();
}

std::pair<std::int64_t, std::int64_t> Selection::take_run(std::int64_t launches) {
    const std::lock_guard lock(mutex_);
    return filter_.take_run(launches);
}

bool Selection::is_open() {
    const std::lock_guard lock(mutex_);
    return filter_.is_open();
}

bool Selection::is_spent() {
    const std::lock_guard lock(mutex_);
    return filter_.is_spent();
}

void Selection::set_profiling(bool on) {
    const std::lock_guard lock(mutex_);
    filter_.set_profiling(on);
}

bool Selection::admits_blocks(std::int64_t blocks) {
    const std::lock_guard lock(mutex_);
    if (blocks > blocks_left_) {
        writer().note(NoteCode::block_limit_reached);
        return false;
    }
    blocks_left_ -= blocks;
    return true;
}

} // namespace smscope::inject
