#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace smscope::spool {

/// The launches of one kernel with one grid. A marker costs the host and the GPU about 2 µs each, so once
/// their ends have proved to follow their last starts at a steady distance, `auto` marks only a sample.
class Repeats {
public:
    /// Counts a launch.
    bool needs_marker() { return ++launches_ % sampling_period == 0 || agreeing_ < enough_agreeing; }

    /// Takes a marked launch's time from its last block's start to its end. For one thread only.
    void observe(std::int64_t drain_ns) {
        constexpr std::int64_t marker_noise_ns = 3'000;
        if (usual_ns_ >= 0 && std::abs(drain_ns - usual_ns_) <= marker_noise_ns + usual_ns_ / 10) {
            ++agreeing_;
        } else {
            usual_ns_ = drain_ns;
            agreeing_ = 0;
        }
    }

private:
    static constexpr int sampling_period = 16;
    static constexpr int enough_agreeing = 2;

    std::atomic<std::int64_t> launches_ = 0;
    std::atomic<std::int64_t> agreeing_ = 0;
    std::int64_t usual_ns_ = -1;
};

} // namespace smscope::spool
