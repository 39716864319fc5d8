#pragma once

#include <string_view>

namespace smscope {

std::string_view version();

} // namespace smscope
