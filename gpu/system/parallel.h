#pragma once

#include "core/base/progress.h"

#include <functional>
#include <string_view>

namespace smscope {

/// Calls `work` with each index below `count`, on several threads; only this one reports progress.
void for_each_index(size_t count, std::string_view stage, const Progress& progress,
                    const std::function<void(size_t)>& work);

} // namespace smscope
