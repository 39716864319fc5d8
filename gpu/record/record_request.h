#pragma once

#include "core/base/json.h"
#include "gpu/record/vendor.h"
#include "gpu/system/channel.h"

namespace smscope {

/// Serves the "record" op, and sends its result.
void serve_record(const Json& request, Channel& channel, const RecordingVendor& vendor);

/// `smscope-agent record ARGS...`; returns the exit status.
int record_main(const std::vector<std::string>& args, const RecordingVendor& vendor);

} // namespace smscope
