#pragma once

#include "core/base/note.h"
#include "core/occupancy/advice.h"
#include "core/scenario/scenario.h"

namespace smscope {

/// Everything that `smscope occupancy` says of one launch.
struct OccupancyAnswer {
    Device device;
    BlockShape shape;
    Occupancy fit;
    Occupancy likely;            ///< Under the configuration that the driver is expected to pick.
    std::string reason;          ///< Empty when the launch fits.
    std::optional<double> waves; ///< When the grid is known.
    std::vector<Gain> gains;
    std::vector<Note> notes;
};

OccupancyAnswer answerOccupancy(const Scenario& scenario, size_t launch);
std::string occupancyAsText(const OccupancyAnswer& answer);
std::string occupancyAsJson(const OccupancyAnswer& answer);

} // namespace smscope
