#pragma once

#include "gpu/cuda/inject/exchange/record_view.h"
#include "gpu/record/vendor.h"

namespace smscope {

/// Places one launch's blocks by both clocks, if its records have both. `clock` is a reading from the same
/// GPU and day.
DecodedBlocks decode_hook_records(const hooks::RecordView& records, const spool::Clock& clock);

} // namespace smscope
