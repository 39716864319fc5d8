#pragma once

#include "core/occupancy/occupancy.h"

namespace smscope {

/// "128 threads", "44,000 B" or "4,096". Always exact and in one unit, so that amounts can be subtracted.
std::string resource_amount_text(Resource resource, int amount, const Architecture& arch);

/// The columns of the table of one block's resources: "resource", "blocks", "one asks", "is given", "wasted",
/// and "the SM has". `holder` is the word for the SM.
std::vector<std::string> resource_table_heading(const Architecture& arch, std::string_view holder);
/// A row under that heading.
std::vector<std::string> resource_table_row(const Occupancy& fit, Resource resource,
                                            const Architecture& arch);

} // namespace smscope
