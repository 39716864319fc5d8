#pragma once

#include "core/base/progress.h"

#include <string>

namespace smscope {

/// Puts an agent where AgentLink looks first behind `via`, and returns a sentence that says where. It is
/// the one beside this program, or the one in `tarball`, a Linux package of this version. An agent
/// that does not run there replaces nothing.
std::string installAgent(const std::string& via, const std::string& tarball, const Progress& progress);

} // namespace smscope
