#include "core/formats/csv/csv_clocks.h"

#include "core/formats/input/numbers.h"
#include "core/trace/clock_alignment.h"

#include <algorithm>
#include <cmath>

namespace smscope {

void TimerReadings::add(size_t handle, int device, std::int64_t sm, ClockPair pair) {
    auto& by_sm = pairs_[device];
    by_sm.resize(std::max(by_sm.size(), static_cast<size_t>(sm) + 1));
    by_sm[static_cast<size_t>(sm)].push_back(pair);
    devices_[handle] = device;
}

double TimerReadings::align(BlockTable& table) {
    const std::int64_t stated_step_ns = table.device_number("timerstepns").value_or(0);
    std::map<int, ClockAlignment> alignments;
    for (auto& [device, pairs] : pairs_) {
        const std::int64_t step_ns = stated_step_ns > 0 ? stated_step_ns : infer_timer_step(pairs);
        alignments.try_emplace(device, std::move(pairs), step_ns);
    }
    for (const auto& [handle, device] : devices_) {
        const ClockAlignment& alignment = alignments.at(device);
        const auto to_ns = [&](size_t sm, Ticks clock) {
            return std::clamp(alignment.to_ns(sm, clock), -max_imported_number, max_imported_number);
        };
        for (Block& block : table.launch(handle).blocks) {
            block.start = to_ns(block.sm, block.start);
            block.end = std::max(block.start, to_ns(block.sm, block.end));
        }
    }
    return alignments.begin()->second.clock_mhz();
}

double measured_clock_mhz(BlockTable& table) {
    double cycles = 0;
    double ns = 0;
    double blocks = 0;
    for (size_t handle = 0; handle < table.launch_count(); ++handle) {
        const LaunchTrace& launch = table.launch(handle);
        if (launch.clocks.size() != launch.blocks.size()) {
            continue;
        }
        for (size_t i = 0; i < launch.clocks.size(); ++i) {
            cycles += double(launch.clocks[i].end) - double(launch.clocks[i].start);
            ns += double(launch.blocks[i].end - launch.blocks[i].start);
            ++blocks;
        }
    }
    // Blocks not much longer than the timer's step tell nothing.
    return ns > 1000 * blocks && cycles > 0 ? std::round(1000 * cycles / ns) : 0;
}

void start_each_sm_at_zero(BlockTable& table) {
    std::map<std::pair<int, std::uint16_t>, Ticks> first;
    for (size_t handle = 0; handle < table.launch_count(); ++handle) {
        const LaunchTrace& launch = table.launch(handle);
        for (const Block& block : launch.blocks) {
            Ticks& earliest = first.try_emplace({launch.device, block.sm}, block.start).first->second;
            earliest = std::min(earliest, block.start);
        }
    }
    for (size_t handle = 0; handle < table.launch_count(); ++handle) {
        LaunchTrace& launch = table.launch(handle);
        for (Block& block : launch.blocks) {
            const Ticks base = first[{launch.device, block.sm}];
            block.start = std::min(block.start - base, max_imported_number);
            block.end = std::min(block.end - base, max_imported_number);
        }
    }
}

} // namespace smscope
