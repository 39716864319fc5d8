#include "core/base/version.h"

namespace smscope {

std::string_view version() {
    return SMSCOPE_VERSION;
}

} // namespace smscope
