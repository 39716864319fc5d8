#pragma once

#include "core/client/record.h"

namespace smscope {

/// Connects a program on another machine to our own streams.
ProgramIo terminalIo();

} // namespace smscope
