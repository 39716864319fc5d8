#include "gpu/record/inject/blocks/collector.h"

#include "gpu/record/inject/session.h"
#include "gpu/record/spool/hook_cost.h"
#include "gpu/record/spool/hook_records.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace smscope::inject {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t staging_bytes = std::uint64_t{4} << 20;

std::int64_t duration_of(std::span<const spool::BlockStartAndEnd> records) {
    constexpr int unused_bits = 64 - spool::timer_bits;
    unsigned long long first = ~0ULL;
    unsigned long long last = 0;
    for (const auto& record : records) {
        if (record.end_timer != 0) {
            first = std::min(first, record.start.timer_and_slot);
            last = std::max(last, record.end_timer << unused_bits);
        }
    }
    return last == 0 ? INT64_MAX : static_cast<std::int64_t>((last >> unused_bits) - (first >> unused_bits));
}

/// Lets this thread allocate and wait while a stream is being captured, which would otherwise end the
/// capture.
class BesideCapture {
public:
    BesideCapture() { driver().cuThreadExchangeStreamCaptureMode(&mode_); }
    ~BesideCapture() { driver().cuThreadExchangeStreamCaptureMode(&mode_); }
    BesideCapture(const BesideCapture&) = delete;
    BesideCapture& operator=(const BesideCapture&) = delete;

private:
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

} // namespace

Collector::Collector(CUcontext context) : context_(context) {
    const BesideCapture beside_capture;
    const Driver& cuda = driver();
    const char* doing = "setting up its GPU buffer (see --buffer)";
    const auto bytes = static_cast<std::uint64_t>(settings()->buffer_bytes);
    check(cuda.cuCtxGetDevice(&device_), doing);
    describe_gpu(device_);
    CUstream for_uploads = nullptr;
    for (CUstream* stream : {&stream_, &for_uploads}) {
        // The driver clamps this to its highest priority, which keeps us out of the program's queues.
        check(cuda.cuStreamCreateWithPriority(stream, CU_STREAM_NON_BLOCKING, -100), doing);
    }
    check(sanitizer().sanitizerGetStreamHandle(context, for_uploads, &upload_stream_), doing);
    check(cuda.cuMemAlloc(&buffer_, bytes), doing);
    check((buffer_ + bytes) >> spool::grid_id_shift == 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED, doing);
    check(cuda.cuMemHostAlloc(reinterpret_cast<void**>(&staging_), 2 * staging_bytes, 0), doing);
    zeros_ = staging_ + staging_bytes;
    std::memset(zeros_, 0, staging_bytes);
    check(cuda.cuMemsetD8Async(buffer_, 0, bytes, stream_), doing);
    clock_.emplace(device_, stream_);
    arena_ = spool::Arena(bytes);
    start_thread(
        [](void* self) -> void* {
            static_cast<Collector*>(self)->run();
            return nullptr;
        },
        this);
}

std::optional<spool::Region> Collector::take(std::uint64_t bytes) {
    const Lock lock(mutex_);
    return stopping_ ? std::nullopt : arena_.take(bytes);
}

void Collector::upload(std::uint64_t offset, void* bytes, size_t size) {
    const char* doing = "handing a graph its buffers";
    check(sanitizer().sanitizerMemcpyHostToDeviceAsync(reinterpret_cast<void*>(buffer_ + offset), bytes, size,
                                                       upload_stream_),
          doing);
    check(sanitizer().sanitizerStreamSynchronize(upload_stream_), doing);
}

void Collector::submit(Batch batch, CUstream stream, std::uint64_t stream_id) {
    Lock lock(mutex_);
    if (stopping_) {
        return;
    }
    if (auto& spare = spare_markers_[batch.needs_end_time]; !spare.empty()) {
        batch.marker = spare.back();
        spare.pop_back();
    }
    lock.unlock();
    const char* doing = "marking a launch's end";
    if (batch.marker == nullptr) {
        const auto flags = batch.needs_end_time ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING;
        check(driver().cuEventCreate(&batch.marker, flags), doing);
    }
    const std::lock_guard in_order(submitting_);
    check(driver().cuEventRecord(batch.marker, stream), doing);
    lock.lock();
    pending_by_stream_[stream_id].push_back(std::move(batch));
    if (submitted_++ == collected_) {
        woken_.notify_one();
    }
}

void Collector::wait_for_headroom() {
    Lock lock(mutex_);
    // The GPU may be waiting for the host's next call, so the host never waits long for nothing.
    while (!arena_.has_headroom() && !stopping_ && collected_ != submitted_ && collected_ != stalled_at_) {
        const std::int64_t before = collected_;
        if (!progressed_.wait_for(lock, 500ms, [&] { return collected_ != before || stopping_; })) {
            stalled_at_ = before;
        }
    }
}

void Collector::wait_until(std::chrono::milliseconds patience, const std::function<bool()>& done) {
    wake();
    Lock lock(mutex_);
    progressed_.wait_for(lock, patience, [&] { return stopped_ || done(); });
}

void Collector::catch_up() {
    Lock lock(mutex_);
    const std::int64_t begun = passes_begun_;
    urgent_ = true;
    woken_.notify_one();
    progressed_.wait_for(lock, 100ms,
                         [&] { return stopped_ || collected_ == submitted_ || passes_ended_ > begun; });
}

void Collector::wait_until_idle(const Module& module) {
    wait_until(1s, [&] { return module.running == 0; });
}

void Collector::flush(std::chrono::milliseconds patience) {
    wait_until(patience, [&] { return collected_ == submitted_; });
}

void Collector::wake() {
    const Lock lock(mutex_);
    if (collected_ != submitted_) {
        urgent_ = true;
        woken_.notify_one();
    }
}

void Collector::stop() {
    Lock lock(mutex_);
    stopping_ = true;
    woken_.notify_one();
    progressed_.wait_for(lock, 2s, [&] { return stopped_; });
}

void Collector::run() {
    is_own_call = true;
    guarded([&] {
        check(driver().cuCtxSetCurrent(context_), "starting its thread");
        const BesideCapture beside_capture;
        for (;;) {
            Lock lock(mutex_);
            woken_.wait(lock, [&] { return stopping_ || collected_ != submitted_; });
            woken_.wait_for(lock, 2ms, [&] { return stopping_ || urgent_; });
            urgent_ = false;
            if (stopping_) {
                return;
            }
            ++passes_begun_;
            lock.unlock();
            std::vector<Batch> ended = take_ended();
            if (!ended.empty()) {
                clock_->keep_up();
                collect(ended);
            }
            lock.lock();
            ++passes_ended_;
            progressed_.notify_all();
        }
    });
    const Lock lock(mutex_);
    stopping_ = true;
    stopped_ = true;
    progressed_.notify_all();
}

std::vector<Batch> Collector::take_ended() {
    std::map<std::uint64_t, std::vector<CUevent>> markers;
    Lock lock(mutex_);
    for (const auto& [stream, batches] : pending_by_stream_) {
        for (const Batch& batch : batches) {
            markers[stream].push_back(batch.marker);
        }
    }
    lock.unlock();

    const auto has_passed = [](CUevent marker) {
        const CUresult status = driver().cuEventQuery(marker);
        if (status != CUDA_ERROR_NOT_READY) {
            check(status, "waiting for the program's kernels, which reported");
        }
        return status == CUDA_SUCCESS;
    };
    std::vector<Batch> ended;
    for (const auto& [stream, events] : markers) {
        // Each question takes the driver's lock from the program, so few are asked. Markers only ever pass,
        // so any that the search finds passed has all its predecessors passed too.
        const auto count = std::ranges::partition_point(events, has_passed) - events.begin();
        lock.lock();
        auto& batches = pending_by_stream_[stream];
        std::move(batches.begin(), batches.begin() + count, std::back_inserter(ended));
        batches.erase(batches.begin(), batches.begin() + count);
        if (batches.empty()) {
            pending_by_stream_.erase(stream);
        }
        lock.unlock();
    }
    return ended;
}

void Collector::collect(std::vector<Batch>& batches) {
    std::vector<std::pair<const Claim*, std::int64_t>> claims;
    for (const Batch& batch : batches) {
        const std::int64_t marker_ns = batch.needs_end_time ? clock_->time_of(batch.marker) : 0;
        for (const Claim& claim : batch.claims) {
            claims.emplace_back(&claim, marker_ns);
        }
    }
    std::ranges::sort(claims, {}, [](const auto& claim) { return claim.first->region.offset; });

    for (auto first = claims.begin(); first != claims.end();) {
        spool::Region run{first->first->region.offset, 0};
        std::vector<const Claim*> neighbours;
        auto last = first;
        for (; last != claims.end() && last->first->region.offset == run.end() &&
               (last == first || run.bytes + last->first->region.bytes <= staging_bytes);
             ++last) {
            run.bytes += last->first->region.bytes;
            neighbours.push_back(last->first);
        }
        const std::uint64_t file_offset = writer().reserve_blocks(run.bytes);
        const bool written = fetch(run, file_offset, neighbours);
        for (; first != last; ++first) {
            if (const auto& [claim, marker_ns] = *first; written && claim->launch != 0) {
                writer().write(spool::Drained{claim->launch, file_offset + claim->region.offset - run.offset,
                                              marker_ns});
            }
        }
        const Lock lock(mutex_);
        arena_.give_back(run);
    }

    const Lock lock(mutex_);
    for (const Batch& batch : batches) {
        spare_markers_[batch.needs_end_time].push_back(batch.marker);
        if (batch.running) {
            --batch.running->running;
        }
    }
    collected_ += std::ssize(batches);
}

bool Collector::fetch(spool::Region run, std::uint64_t file_offset, const std::vector<const Claim*>& claims) {
    const char* doing = "fetching block records";
    bool written = true;
    for (std::uint64_t done = 0; done < run.bytes; done += staging_bytes) {
        const std::uint64_t bytes = std::min(staging_bytes, run.bytes - done);
        check(driver().cuMemcpyDtoHAsync(staging_, address_of(run) + done, bytes, stream_), doing);
        // A memset could run as a kernel, and take SMs from the program.
        check(driver().cuMemcpyHtoDAsync(address_of(run) + done, zeros_, bytes, stream_), doing);
        check(driver().cuStreamSynchronize(stream_), doing);
        written = written && writer().write_blocks(file_offset + done, {staging_, bytes});
    }
    for (const Claim* claim : claims) {
        if (claim->on_trial && run.bytes <= staging_bytes) {
            const std::span records(reinterpret_cast<const spool::BlockStartAndEnd*>(
                                        staging_ + (claim->region.offset - run.offset)),
                                    claim->region.bytes / sizeof(spool::BlockStartAndEnd));
            if (spool::exit_hook_distorts(claim->warps, duration_of(records))) {
                claim->on_trial->exit_hook_too_costly = true;
            }
        }
    }
    return written;
}

} // namespace smscope::inject
