#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace smscope {

/// Calls `save`, for work that would be costly to do again. If that fails, `save_copy` gets the path of a
/// file named `copy_name` in a new temporary folder, and the error goes on to say where the copy is.
void save_or_rescue(const std::function<void()>& save, std::string_view copy_name,
                    const std::function<void(const std::filesystem::path&)>& save_copy);

} // namespace smscope
