#pragma once

#include "gpu/record/vendor.h"

namespace smscope {

/// Reads what a twin wrote for `launch`, of which only the shapes and spool::Launch::records count.
DecodedBlocks decode_twin_records(const spool::Launch& launch, const LaunchBytes& bytes);

} // namespace smscope
