#pragma once

#include "core/base/progress.h"

namespace smscope {

bool is_gzip(std::string_view bytes);
/// `bytes` unpacked if they are gzip, else as they are. Fails past the limits on input.
std::string unpack(std::string bytes, std::string_view origin, const Progress& progress = {});
/// As unpack(), but only the first `count` bytes, or as many as can be had.
std::string unpack_start(std::string bytes, size_t count);

} // namespace smscope
