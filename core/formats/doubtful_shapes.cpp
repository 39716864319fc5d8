#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/formats/imported.h"
#include "core/trace/launch_stats.h"

namespace smscope {

void note_doubtful_shapes(Trace& trace, bool supplied) {
    bool any_missing = false;
    for (LaunchTrace& launch : trace.launches) {
        const Device& device = trace.devices[static_cast<size_t>(launch.device)];
        if (records_are_warps(trace) || launch.blocks.empty() || !device.arch.known()) {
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
            launch.notes.push_back({NoteCode::shape_contradicted, {fit, *stats.peak_blocks_per_sm}});
        } else if (launch.shape->regs == 0) {
            launch.notes.push_back({NoteCode::registers_not_given});
        }
    }
    if (any_missing) {
        trace.notes.push_back({NoteCode::block_size_unknown});
    }
}

} // namespace smscope
