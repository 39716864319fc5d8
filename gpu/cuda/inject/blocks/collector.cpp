#include "gpu/cuda/inject/blocks/collector.h"

#include "core/base/math.h"
#include "gpu/cuda/inject/session.h"
#include "gpu/record/spool/hook_cost.h"
#include "gpu/record/spool/record_view.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace smscope::inject {
namespace {

using namespace std::chrono_literals;

constexpr const char* fetching_records = "fetching block records";

spool::RecordView records_of(const Claim& claim, const char* bytes) {
    return {{bytes, spool::RecordView::bytes_for(claim.blocks, claim.record_words)}, claim.record_words};
}

std::int64_t duration_of(const spool::RecordView& records) {
    std::int64_t first = INT64_MAX;
    std::int64_t last = 0;
    for (size_t at = 0; at < records.size(); ++at) {
        const spool::BlockRecord record = records[at];
        if (const auto end = static_cast<std::int64_t>(record.end_timer); end != 0) {
            first = std::min(first, spool::start_ns_of(record.start, end));
            last = std::max(last, end);
        }
    }
    return last == 0 ? INT64_MAX : last - first;
}

/// What `auto` learns from a launch about the next ones.
void learn_from(const Claim& claim, const char* bytes) {
    if (claim.on_trial && spool::exit_hook_distorts(claim.warps, duration_of(records_of(claim, bytes)))) {
        claim.on_trial->exit_hook_too_costly = true;
    }
    if (claim.repeats && claim.marker_ns != 0) {
        const spool::RecordView records = records_of(claim, bytes);
        std::uint64_t last = 0;
        for (size_t at = 0; at < records.size(); ++at) {
            last = std::max(last, records.start_word(at));
        }
        claim.repeats->observe(
            std::max<std::int64_t>(0, claim.marker_ns - spool::start_ns_of(last, claim.marker_ns)));
    }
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
    const char* doing = "setting up its GPU buffer";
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
    const auto shared_out =
        round_down<std::uint64_t>(bytes - spool::graph_cells * sizeof(std::uint64_t), spool::address_unit);
    arena_ = spool::Arena(shared_out);
    cells_ = buffer_ + shared_out;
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

std::uint64_t Collector::argument_for_cell(std::uint64_t cell) const {
    return cells_ | spool::through_cell | cell << spool::grid_id_shift;
}

void Collector::write_cell(std::uint64_t cell, std::uint64_t table, CUstream stream) {
    // A copy from pageable memory has taken its bytes by the time the call returns.
    check(driver().cuMemcpyHtoDAsync(cells_ + cell * sizeof table, &table, sizeof table, stream),
          "handing a graph its buffers");
}

void Collector::upload(std::uint64_t offset, void* bytes, size_t size) {
    const char* doing = "handing a graph its buffers";
    check(sanitizer().sanitizerMemcpyHostToDeviceAsync(reinterpret_cast<void*>(buffer_ + offset), bytes, size,
                                                       upload_stream_),
          doing);
    check(sanitizer().sanitizerStreamSynchronize(upload_stream_), doing);
}

void Collector::mark(Batch& batch, CUstream stream) {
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
    check(driver().cuEventRecord(batch.marker, stream), doing);
}

void Collector::submit(Batch batch, CUstream stream, std::uint64_t stream_id) {
    const std::lock_guard in_order(submitting_);
    if (!batch.unmarked) {
        mark(batch, stream);
    }
    const Lock lock(mutex_);
    if (stopping_) {
        return;
    }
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
        urgent_ = true;
        woken_.notify_one();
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
        for (std::int64_t seen = 0;;) {
            Lock lock(mutex_);
            woken_.wait(lock, [&] { return stopping_ || collected_ != submitted_; });
            woken_.wait_for(lock, 8ms, [&] { return stopping_ || urgent_; });
            const bool host_is_quiet = std::exchange(seen, submitted_) == submitted_ || urgent_;
            urgent_ = false;
            if (stopping_) {
                return;
            }
            ++passes_begun_;
            lock.unlock();
            std::vector<Batch> ended = take_ended(host_is_quiet);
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

bool Collector::has_started_all(const Claim& claim) {
    check(driver().cuMemcpyDtoHAsync(staging_, address_of(claim.region), claim.region.bytes, stream_),
          fetching_records);
    check(driver().cuStreamSynchronize(stream_), fetching_records);
    const spool::RecordView records = records_of(claim, staging_);
    size_t started = 0;
    while (started < records.size() && records.start_word(started) != 0) {
        ++started;
    }
    return started == records.size();
}

std::vector<Batch> Collector::take_ended(bool host_is_quiet) {
    struct Pending {
        std::vector<CUevent> markers;
        std::vector<std::ptrdiff_t> batches_up_to{0}; ///< By the number of markers passed.
        std::ptrdiff_t batches = 0;
        std::optional<Claim> unmarked_last;
    };
    std::map<std::uint64_t, Pending> streams;
    Lock lock(mutex_);
    for (const auto& [stream, batches] : pending_by_stream_) {
        Pending& pending = streams[stream];
        for (const Batch& batch : batches) {
            ++pending.batches;
            if (!batch.unmarked) {
                pending.markers.push_back(batch.marker);
                pending.batches_up_to.push_back(pending.batches);
            }
        }
        if (batches.back().unmarked) {
            pending.unmarked_last = batches.back().claims.front();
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
    for (const auto& [stream, pending] : streams) {
        // Each question takes the driver's lock from the program, so few are asked.
        const auto passed = std::ranges::partition_point(pending.markers, has_passed);
        std::ptrdiff_t count = pending.batches_up_to[passed - pending.markers.begin()];
        if (const auto& last = pending.unmarked_last;
            last && host_is_quiet && passed == pending.markers.end() && has_started_all(*last)) {
            count = pending.batches;
        }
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
    std::vector<const Claim*> claims;
    for (Batch& batch : batches) {
        const std::int64_t marker_ns =
            batch.needs_end_time && !batch.unmarked ? clock_->time_of(batch.marker) : 0;
        for (Claim& claim : batch.claims) {
            claim.marker_ns = marker_ns;
            claims.push_back(&claim);
        }
    }
    std::ranges::sort(claims, {}, [](const Claim* claim) { return claim->region.offset; });

    for (auto first = claims.begin(); first != claims.end();) {
        spool::Region run = (*first)->region;
        auto last = first + 1;
        for (; last != claims.end() && (*last)->region.offset == run.end() &&
               run.bytes + (*last)->region.bytes <= staging_bytes;
             ++last) {
            run.bytes += (*last)->region.bytes;
        }
        fetch(run, {first, last});
        first = last;
        const Lock lock(mutex_);
        arena_.give_back(run);
    }

    const Lock lock(mutex_);
    for (const Batch& batch : batches) {
        if (!batch.unmarked) {
            spare_markers_[batch.needs_end_time].push_back(batch.marker);
        }
        if (batch.running) {
            --batch.running->running;
        }
    }
    collected_ += std::ssize(batches);
}

void Collector::fetch(spool::Region run, std::span<const Claim*> claims) {
    const std::uint64_t file_offset = writer().reserve_blocks(run.bytes);
    bool written = true;
    for (std::uint64_t done = 0; done < run.bytes; done += staging_bytes) {
        const std::uint64_t bytes = std::min(staging_bytes, run.bytes - done);
        check(driver().cuMemcpyDtoHAsync(staging_, address_of(run) + done, bytes, stream_), fetching_records);
        // A memset could run as a kernel, and take SMs from the program.
        check(driver().cuMemcpyHtoDAsync(address_of(run) + done, zeros_, bytes, stream_), fetching_records);
        check(driver().cuStreamSynchronize(stream_), fetching_records);
        written = written && writer().write_blocks(file_offset + done, {staging_, bytes});
    }
    for (const Claim* claim : claims) {
        const std::uint64_t within = claim->region.offset - run.offset;
        if (written && claim->launch != 0) {
            writer().write(spool::Drained{claim->launch, file_offset + within, claim->marker_ns});
        }
        if (run.bytes <= staging_bytes) {
            learn_from(*claim, staging_ + within);
        }
    }
}

} // namespace smscope::inject
