#pragma once

#include "gpu/kernel_file/element_type.h"

namespace smscope {

/// The array in a .npy file's bytes, flat and converted to `type`. Errors name `origin`.
std::string elements_from_npy(std::string_view file, const ElementType& type, std::string_view origin);

} // namespace smscope
