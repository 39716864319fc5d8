#pragma once

#include <string>

namespace smscope {

/// A name from a file, cut in the middle if it would swamp a sentence.
std::string brief_name(const std::string& name);

} // namespace smscope
