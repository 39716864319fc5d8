#pragma once

#include "core/formats/blocks/details.h"
#include "core/trace/trace.h"

namespace smscope {

// docs/importing.md lists the keys. Unknown ones are skipped.

Details details_of(const LaunchTrace& launch);
void apply_details(const Details& details, LaunchTrace& launch);

Source parse_source(std::string_view text);

} // namespace smscope
