#include "core/text/agent_text.h"

#include "core/base/version.h"

#include <fmt/core.h>

namespace smscope {

std::string installation_text(const std::string& folder) {
    return fmt::format("Installed smscope-agent {} in {}.", version(), folder);
}

} // namespace smscope
