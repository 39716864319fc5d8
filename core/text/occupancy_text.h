#pragma once

#include "core/client/occupancy_answer.h"

namespace smscope {

/// The answer in a sentence, a table of the resources, and what would fit more.
std::string occupancy_text(const OccupancyAnswer& answer, Voice voice);
/// docs/commands.md defines the keys.
std::string occupancy_json(const OccupancyAnswer& answer, Voice voice);

} // namespace smscope
