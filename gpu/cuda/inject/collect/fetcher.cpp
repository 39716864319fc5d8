#include "gpu/cuda/inject/collect/fetcher.h"

#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/own_memsets.h"
#include "gpu/cuda/inject/session/session.h"

#include <algorithm>
#include <cstring>

namespace smscope::inject {
namespace {

/// The most that is copied at once.
constexpr std::uint64_t staging_bytes = std::uint64_t{4} << 20;

constexpr const char* setting_up = "setting up its GPU buffer";
constexpr const char* fetching_records = "fetching block records";

} // namespace

Fetcher::Fetcher(CUdevice device, std::uint64_t buffer_bytes)
    : stream_(new_urgent_stream()), clock_(device, stream_) {
    check(driver().cuMemAlloc(&buffer_, buffer_bytes), setting_up);
    check(driver().cuMemHostAlloc(reinterpret_cast<void**>(&staging_), 2 * staging_bytes, 0), setting_up);
    zeros_ = staging_ + staging_bytes;
    std::memset(zeros_, 0, staging_bytes);
    check(zero_async(buffer_, buffer_bytes, stream_), setting_up);
    check(driver().cuStreamSynchronize(stream_), setting_up);
}

bool Fetcher::has_reached(const Batch& batch) {
    if (batch.end_marker != nullptr) {
        return has_happened(batch.end_marker);
    }
    std::uint64_t first_word = 0;
    const CUdeviceptr address = buffer_ + batch.claims.front().region.offset;
    check(driver().cuMemcpyDtoHAsync(staging_, address, sizeof first_word, stream_), fetching_records);
    check(driver().cuStreamSynchronize(stream_), fetching_records);
    std::memcpy(&first_word, staging_, sizeof first_word);
    return first_word != 0;
}

std::vector<spool::Region> Fetcher::fetch(std::span<const Batch> batches) {
    clock_.keep_up();
    std::vector<Wanted> wanted;
    for (const Batch& batch : batches) {
        const auto time_of = [&](CUevent marker) {
            return marker != nullptr && batch.markers_are_timed ? clock_.time_of(marker) : 0;
        };
        spool::Fetched entry{.start_marker_ns = time_of(batch.start_marker),
                             .end_marker_ns = time_of(batch.end_marker)};
        for (const Claim& claim : batch.claims) {
            entry.claim = claim.id;
            wanted.push_back({claim.region, entry});
        }
    }
    return fetch_all(std::move(wanted));
}

void Fetcher::fetch_unfinished(std::span<const Batch> batches) {
    std::vector<Wanted> wanted;
    for (const Batch& batch : batches) {
        for (const Claim& claim : batch.claims) {
            wanted.push_back({claim.region, {.claim = claim.id, .had_ended = false}});
        }
    }
    fetch_all(std::move(wanted));
}

std::vector<spool::Region> Fetcher::fetch_all(std::vector<Wanted> wanted) {
    std::ranges::sort(wanted, {},
                      [](const Wanted& one) { return std::pair(one.region.offset, one.region.bytes); });
    std::vector<spool::Region> regions;
    for (const Wanted& one : wanted) {
        regions.push_back(one.region);
    }
    std::vector<spool::Region> runs = spool::with_neighbours_joined(regions);
    auto first = wanted.begin();
    for (const spool::Region run : runs) {
        const auto end = std::find_if(first, wanted.end(),
                                      [&](const Wanted& one) { return one.region.offset > run.end(); });
        fetch_run(run, {first, end});
        first = end;
    }
    std::erase_if(runs, [](spool::Region run) { return run.bytes == 0; });
    return runs;
}

void Fetcher::fetch_run(spool::Region run, std::span<Wanted> wanted) {
    const std::uint64_t file_offset = writer().reserve_blocks(run.bytes);
    bool written = true;
    for (std::uint64_t done = 0; done < run.bytes; done += staging_bytes) {
        const CUdeviceptr address = buffer_ + run.offset + done;
        const std::uint64_t bytes = std::min(staging_bytes, run.bytes - done);
        check(driver().cuMemcpyDtoHAsync(staging_, address, bytes, stream_), fetching_records);
        // A memset could run as a kernel, and take SMs from the program.
        check(driver().cuMemcpyHtoDAsync(address, zeros_, bytes, stream_), fetching_records);
        check(driver().cuStreamSynchronize(stream_), fetching_records);
        written = written && writer().write_blocks(file_offset + done, {staging_, bytes});
    }
    for (auto& [region, entry] : wanted) {
        entry.offset = file_offset + (region.offset - run.offset);
        if (written && entry.claim != 0) {
            writer().write(entry);
        }
    }
}

} // namespace smscope::inject
