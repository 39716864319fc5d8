#include "gpu/cuda/launch/inside_records.h"

#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "gpu/cuda/inject/exchange/cuda_settings.h"
#include "gpu/cuda/inject/exchange/twin_records.h"
#include "gpu/cuda/launch/job.h"
#include "gpu/cuda/probe/records.h"
#include "gpu/cuda/record/phase_decoding.h"
#include "gpu/cuda/record/twin_decoding.h"

namespace smscope {
namespace {

void decode_twin_of_run(const twin::Twin& twin, const twin::RecordLayout& layout, std::string_view written,
                        LaunchTrace& launch) {
    const spool::Launch described{.grid = launch.grid.value_or(Dim3{}),
                                  .block = launch.shape.value_or(BlockShape{}).threads,
                                  .records = spool_records_of(twin, layout, spool_depth_of(twin.depth))};
    const std::string site_names = site_names_of(twin);
    DecodedBlocks decoded = decode_twin_records(described, {.records = written, .site_names = site_names});
    for (Note& note : decoded.notes) {
        // The other note's remedy is an option of recording.
        if (note.code == NoteCode::turns_past_buffer) {
            note.code = NoteCode::turns_past_budget;
        }
    }
    decoded.give_inside_to(launch);
    launch.blocks = std::move(decoded.blocks);
    launch.dropped_blocks = described.grid.count() - std::ssize(launch.blocks);
    if (launch.dropped_blocks > 0) {
        launch.notes.push_back({NoteCode::blocks_left_no_record, {launch.dropped_blocks}});
    }
    // Other launches of the scenario may have the probe, which keeps only the timer's low bits.
    if (!launch.blocks.empty()) {
        shift_launch(launch, -(launch.blocks.front().start >> probe_timer_bits << probe_timer_bits));
    }
}

} // namespace

InsideRecords::InsideRecords(Kernel& kernel, const KernelCall& call) : kernel_(&kernel) {
    if (const std::optional<twin::Twin>& twin = kernel.as_twin()) {
        layout_ = twin->layout(extent_of(call.grid), extent_of(call.block), room_in_run);
    } else if (!kernel.phase_log_name().empty()) {
        layout_.phases = twin::phase_log_for(static_cast<std::uint64_t>(call.grid.count()),
                                             warps_in(call.block), room_in_run);
    }
    if (layout_.bytes() > room_in_run.most_bytes) {
        fail(ErrorKind::does_not_fit,
             "The records of {} would take {} MiB, over the limit of {}. Measure only its blocks, or a "
             "smaller problem.",
             format_count(static_cast<std::int64_t>(layout_.records()), "warp"), layout_.bytes() >> 20,
             room_in_run.most_bytes >> 20);
    }
}

size_t InsideRecords::bytes() const {
    return layout_.bytes();
}

void InsideRecords::direct_to(CUdeviceptr address, KernelCall& call) const {
    const twin::AddedParameter added = twin::added_parameter(layout_, address, twin_tag);
    if (are_twins()) {
        call.args.push_back(bytes_of(added));
        kernel_->copy_constants();
    } else if (bytes() > 0) {
        check_cuda(cuda().cuMemcpyHtoD(kernel_->variable(kernel_->phase_log_name()), &added.phases,
                                       sizeof added.phases),
                   "setting up the log of phases");
    }
}

void InsideRecords::rewind(CUdeviceptr address) const {
    for (std::uint64_t queue = layout_.phases_offset(); queue < layout_.bytes();
         queue += layout_.phases.queue_bytes()) {
        check_cuda(cuda().cuMemsetD8(address + queue, 0, twin::phase_unit_bytes),
                   "emptying the log of phases");
    }
}

void InsideRecords::decode(std::string_view written, LaunchTrace& launch) const {
    if (const std::optional<twin::Twin>& twin = kernel_->as_twin()) {
        decode_twin_of_run(*twin, layout_, written, launch);
    } else if (bytes() > 0) {
        decode_phase_log(layout_.phases, written, launch.blocks, launch.inside.edit(), launch.notes);
    }
}

} // namespace smscope
