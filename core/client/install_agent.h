#pragma once

#include "core/base/progress.h"

#include <string>

namespace smscope {

/// Puts an agent where AgentLink looks first behind `via`, and returns its folder there. The agent is the one
/// in `tarball`, a Linux package of this version, or if that is empty the one beside this program. An agent
/// that does not run there replaces nothing.
std::string install_agent(const std::string& via, const std::string& tarball, const Progress& progress);

} // namespace smscope
