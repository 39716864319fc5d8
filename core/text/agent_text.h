#pragma once

#include <string>

namespace smscope {

/// "Installed smscope-agent 0.2.0 in FOLDER."
std::string installation_text(const std::string& folder);

} // namespace smscope
