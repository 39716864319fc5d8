#pragma once

#include <string>
#include <string_view>

namespace smscope {

/// Lower-case letters and digits only, so that "Start Time (µs)" and "start_time_us" are the same name.
std::string plain_name(std::string_view name);
/// Whether plain_name(name) is `plain`, for an ASCII name. Allocates nothing.
bool is_named(std::string_view name, std::string_view plain);

} // namespace smscope
