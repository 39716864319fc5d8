#pragma once

#include "gpu/cuda/inject/blocks/gpu_clock.h"
#include "gpu/cuda/inject/blocks/patcher.h"
#include "gpu/record/spool/arena.h"
#include "gpu/record/spool/repeats.h"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <span>
#include <vector>

namespace smscope::inject {

/// The most that is fetched at once.
inline constexpr std::uint64_t staging_bytes = std::uint64_t{4} << 20;

/// Part of the GPU buffer that a launch will write.
struct Claim {
    spool::Region region;
    std::uint64_t launch = 0; ///< 0 if the contents are not wanted.
    std::int64_t blocks = 0;
    std::int64_t warps = 0;
    int record_words = 0;
    /// Set if the launch's records should decide whether its module keeps the exit hook.
    std::shared_ptr<Module> on_trial;
    /// Set if they should decide whether its like need markers.
    std::shared_ptr<spool::Repeats> repeats;
    std::int64_t marker_ns = 0;
};

/// What one call of the host set going.
struct Batch {
    std::vector<Claim> claims;
    std::shared_ptr<Module> running; ///< Counted in Module::running until the batch has ended.
    bool needs_end_time = false;
    /// For one launch that writes only starts, of at most staging_bytes: it is complete once all are there.
    bool unmarked = false;
    CUevent marker = nullptr;
};

/// One context's GPU buffer, and the thread that empties it into the spool while the program runs.
/// Its lock is never held while calling CUDA, so take() is safe inside any callback.
class Collector {
public:
    /// The context must be current. A collector is never destroyed.
    explicit Collector(CUcontext context);

    [[nodiscard]] bool has_fine_timer() const { return clock_->is_fine(); }
    [[nodiscard]] CUdeviceptr address_of(spool::Region region) const { return buffer_ + region.offset; }
    /// The region is zero.
    std::optional<spool::Region> take(std::uint64_t bytes);

    /// The hooks' argument for a graph that has this cell.
    [[nodiscard]] std::uint64_t argument_for_cell(std::uint64_t cell) const;
    void write_cell(std::uint64_t cell, std::uint64_t table, CUstream stream);
    /// Writes to the buffer at once, through the Sanitizer API.
    void upload(std::uint64_t offset, void* bytes, size_t size);

    /// Puts a marker into the stream, and collects the batch once the GPU has passed that.
    void submit(Batch batch, CUstream stream, std::uint64_t stream_id);

    /// Holds the host back while the buffer is over half full and still draining. The GPU has work
    /// queued meanwhile, so this costs it nothing.
    void wait_for_headroom();
    /// Collects what has ended by now, and waits for no kernel.
    void catch_up();
    void wait_until_idle(const Module& module);
    void flush(std::chrono::milliseconds patience);
    /// Looks for ended launches now.
    void wake();
    /// Returns once the thread has made its last call to CUDA.
    void stop();

private:
    using Lock = std::unique_lock<std::mutex>;

    void run();
    void mark(Batch& batch, CUstream stream);
    std::vector<Batch> take_ended(bool host_is_quiet);
    bool has_started_all(const Claim& claim);
    void collect(std::vector<Batch>& batches);
    /// `claims` lie side by side, and make up `run`.
    void fetch(spool::Region run, std::span<const Claim*> claims);
    void wait_until(std::chrono::milliseconds patience, const std::function<bool()>& done);

    CUcontext context_;
    CUdevice device_ = 0;
    CUstream stream_ = nullptr;
    Sanitizer_StreamHandle upload_stream_ = nullptr;
    CUdeviceptr buffer_ = 0;
    CUdeviceptr cells_ = 0; ///< The buffer's last part.
    char* staging_ = nullptr;
    char* zeros_ = nullptr;
    std::optional<GpuClock> clock_;

    std::mutex submitting_; ///< Keeps each stream's batches in the order of their markers.
    std::mutex mutex_;
    std::condition_variable woken_;
    std::condition_variable progressed_;
    spool::Arena arena_;
    std::map<std::uint64_t, std::deque<Batch>> pending_by_stream_;
    std::array<std::vector<CUevent>, 2> spare_markers_; ///< Without and with timing.
    std::int64_t submitted_ = 0;
    std::int64_t collected_ = 0;
    std::int64_t passes_begun_ = 0;
    std::int64_t passes_ended_ = 0;
    std::int64_t stalled_at_ = -1; ///< `collected_` when waiting for headroom last proved useless.
    bool urgent_ = false;
    bool stopping_ = false;
    bool stopped_ = false;
};

} // namespace smscope::inject
