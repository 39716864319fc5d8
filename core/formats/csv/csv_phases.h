#pragma once

#include "core/formats/blocks/block_table.h"
#include "core/trace/phase_stamps.h"

#include <map>

namespace smscope {

/// The comments in which the probe header writes the beginnings, ends and marks of phases. Its errors have no
/// place.
class PhaseComments {
public:
    /// Says that the launch with this launch_index has this handle in the BlockTable.
    void set_handle(std::int64_t launch_index, size_t handle) { launches_[launch_index].handle = handle; }
    /// "# stamp ..."
    void add_stamp(const Details& details);
    /// "# phases ...", which counts those that found no room.
    void add_losses(const Details& details);

    /// Pairs the stamps into the launches, whose blocks must be in %globaltimer's time. Returns notes for the
    /// trace.
    std::vector<Note> move_into(BlockTable& table);

private:
    struct Stamps {
        std::optional<size_t> handle; ///< Empty if the file has none of its blocks.
        std::vector<PhaseStamp> stamps;
        std::map<std::string, std::uint16_t, std::less<>> labels;
    };

    std::map<std::int64_t, Stamps> launches_;
    std::int64_t dropped_ = 0;
    std::int64_t log_bytes_ = 0;
};

} // namespace smscope
