#include "gpu/record/launch_blocks.h"

#include "core/occupancy/smem_config.h"
#include "gpu/record/baseline.h"
#include "gpu/record/block_decoding.h"
#include "gpu/record/host_events.h"
#include "gpu/record/inferred_ends.h"
#include "gpu/record/launch_ends.h"
#include "gpu/record/spool/hook_cost.h"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <future>
#include <thread>

namespace smscope {
namespace {

/// Calls `work` with each index below `count`, on several threads; only this one reports progress.
void for_each_index(size_t count, std::string_view stage, const Progress& progress,
                    const std::function<void(size_t)>& work) {
    std::atomic<size_t> next = 0;
    const auto run = [&](const Progress& reporter) {
        try {
            for (size_t index = next++; index < count; index = next++) {
                reporter.step(double(index) / double(count), stage);
                work(index);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min<size_t>({std::thread::hardware_concurrency(), 16, count})) {
        helpers.push_back(std::async(std::launch::async, run, Progress{}));
    }
    run(progress);
    for (auto& helper : helpers) {
        helper.get();
    }
}

/// The GPU's first reading since the launch was issued, or else its last; null if it has none.
const spool::Clock* clock_near(const ProcessLog& log, const spool::Launch& launch) {
    const spool::Call* call = call_of(log, launch);
    const auto later =
        std::ranges::lower_bound(log.clocks, call != nullptr ? call->host_ns : 0, {}, &spool::Clock::host_ns);
    if (const auto next = std::ranges::find(later, log.clocks.end(), launch.gpu, &spool::Clock::gpu);
        next != log.clocks.end()) {
        return &*next;
    }
    const auto last = std::ranges::find(std::make_reverse_iterator(later), log.clocks.rend(), launch.gpu,
                                        &spool::Clock::gpu);
    return last != log.clocks.rend() ? &*last : nullptr;
}

DecodedBlocks read_blocks(const ProcessLog& log, const spool::Launch& launch) {
    const auto drained = log.drained.find(launch.id);
    const spool::Clock* clock = clock_near(log, launch);
    if (drained == log.drained.end() || clock == nullptr || launch.hooks == spool::Hooks::none) {
        return {};
    }
    const std::int64_t count = launch.hooks == spool::Hooks::first_block ? 1 : launch.grid.count();
    std::string records(spool::RecordView::bytes_for(count, launch.record_words), '\0');
    std::ifstream file(log.blocks_file, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(drained->second.offset));
    file.read(records.data(), std::ssize(records));
    return decode_blocks({records, launch.record_words}, *clock);
}

void set_time_from_blocks(LaunchTrace& launch) {
    launch.time = {std::ranges::min(launch.blocks, {}, &Block::start).start,
                   std::ranges::max(launch.blocks, {}, &Block::end).end};
}

EndClues clues_for(const BlockShape& shape, const Device& device, std::optional<Ticks> launch_end) {
    return {.blocks_per_sm = device.arch.known() ? predicted_occupancy(device.arch, shape).blocks_per_sm : 0,
            .warps_per_block = spool::warps_in(1, shape.threads.count()),
            .refill_ns = device.scheduling.refill_ns,
            .launch_end = launch_end};
}

} // namespace

void load_launch_blocks(const ProcessLog& log, std::span<LaunchTrace> launches, std::vector<Device>& devices,
                        const Progress& progress) {
    std::vector<double> clock_mhz(launches.size());
    for_each_index(launches.size(), "Reading blocks", progress, [&](size_t at) {
        LaunchTrace& launch = launches[at];
        DecodedBlocks decoded = read_blocks(log, log.launches[at]);
        if (!decoded.blocks.empty()) {
            launch.blocks = std::move(decoded.blocks);
            launch.detail = decoded.has_ends ? BlockDetail::complete : BlockDetail::ends_inferred;
            launch.source = decoded.has_ends ? Source::measured : Source::estimated;
            clock_mhz[at] = decoded.clock_mhz;
            set_time_from_blocks(launch);
        }
    });

    const auto ends = infer_launch_ends(log, launches);
    for_each_index(launches.size(), "Inferring ends", progress, [&](size_t at) {
        LaunchTrace& launch = launches[at];
        const spool::Launch& logged = log.launches[at];
        if (launch.blocks.empty()) {
            return;
        }
        if (launch.detail == BlockDetail::ends_inferred) {
            infer_ends(launch.blocks, clues_for(*launch.shape, devices[launch.device], ends[at]));
            set_time_from_blocks(launch);
        }
        for (Block& block : launch.blocks) {
            block.simd.reset();
        }
        if (logged.hooks == spool::Hooks::first_block) {
            launch.blocks.clear();
            launch.detail = BlockDetail::on_demand;
        }
        launch.dropped_blocks = logged.grid.count() - std::ssize(launch.blocks);
        if (logged.exit_hooked) {
            flag_if_distorted(launch);
        }
    });

    // The longest launch tells the rate best.
    std::vector<Ticks> longest(devices.size());
    for (size_t at = 0; at < launches.size(); ++at) {
        const LaunchTrace& launch = launches[at];
        if (clock_mhz[at] > 0 && launch.time.length() > longest[launch.device]) {
            longest[launch.device] = launch.time.length();
            devices[launch.device].clock_mhz = clock_mhz[at];
        }
    }
}

} // namespace smscope
