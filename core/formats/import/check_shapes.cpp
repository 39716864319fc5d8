#include "core/formats/import/check_shapes.h"

#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/formats/input/errors.h"
#include "core/trace/launch_stats.h"

#include <algorithm>

namespace smscope {

void check_grids(Imported& file) {
    for (LaunchTrace& launch : file.trace.launches) {
        if (launch.blocks.empty()) {
            const bool has_shape = launch.grid && launch.shape;
            launch.detail = has_shape ? BlockDetail::on_demand : BlockDetail::unrecorded;
            if (has_shape && launch.source == Source::measured) {
                launch.source = Source::estimated;
            }
            continue;
        }
        if (!launch.grid || records_are_warps(file.trace)) {
            continue;
        }
        const std::int64_t grid = launch.grid->count();
        const std::uint32_t last = std::ranges::max(launch.blocks, {}, &Block::index).index;
        if (last >= grid) {
            fail(ErrorKind::bad_input, "{}: launch {} has block {}, but its grid has {}. Check the grid.",
                 file.origin, excerpt(launch.name), last, format_count(grid, "block"));
        }
        launch.dropped_blocks = grid - std::ssize(launch.blocks);
        if (launch.dropped_blocks > 0) {
            launch.notes.push_back({NoteCode::blocks_missing, {std::ssize(launch.blocks), grid}});
        }
    }
}

void note_rounded_smem(Imported& file) {
    if (file.smem_step == 0) {
        return;
    }
    const auto is_in_doubt = [&](const LaunchTrace& launch) {
        const Architecture& arch = file.trace.devices[static_cast<size_t>(launch.device)].arch;
        if (!launch.shape || !arch.known()) {
            return false;
        }
        const auto blocks_with = [&](int change) {
            BlockShape shape = *launch.shape;
            shape.smem_bytes = std::clamp(shape.smem_bytes + change, 0, arch.max_smem_per_block);
            return occupancy(arch, shape).blocks_per_sm;
        };
        return blocks_with(-file.smem_step) != blocks_with(file.smem_step);
    };
    if (const auto count = std::ranges::count_if(file.trace.launches, is_in_doubt); count > 0) {
        file.trace.notes.push_back({NoteCode::smem_rounded, {file.smem_step, count}});
    }
}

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
