#include "core/base/units.h"
#include "core/formats/imported.h"
#include "core/trace/launch_stats.h"

namespace smscope {

void note_doubtful_shapes(Trace& trace, bool supplied) {
    bool any_missing = false;
    for (LaunchTrace& launch : trace.launches) {
        const Device& device = trace.devices[static_cast<size_t>(launch.device)];
        if (trace.blocks_are_waves || launch.blocks.empty() || !device.arch.known()) {
            continue;
        }
        any_missing = any_missing || !launch.shape;
        if (!launch.shape || !supplied) {
            continue;
        }
        const LaunchStats stats = launch_stats(trace, launch);
        const int fit = stats.theory.value().blocks_per_sm;
        // The mean, because warps that leave early let the peak pass theory for a moment.
        if (*stats.block_time > 1.1 * fit * *stats.sm_busy_time) {
            launch.notes.push_back(fmt::format("The shape cannot be right, and so neither is the occupancy: "
                                               "it lets an SM hold {}, but the file has up to {}. "
                                               "Check the device and the knobs.",
                                               format_count(fit, "block"), *stats.peak_blocks_per_sm));
        } else if (launch.shape->regs == 0) {
            launch.notes.emplace_back("Registers were not given, and are assumed to set no limit; shared "
                                      "memory is 0 unless given. Add --regs and --smem.");
        }
    }
    if (any_missing) {
        trace.notes.emplace_back("Occupancy is unknown where the file gives no block size. Give --block, "
                                 "with --regs and --smem, or --scenario.");
    }
}

} // namespace smscope
