#pragma once

namespace smscope {

/// Returns the exit status: 0 done, 1 failed, 2 wrong usage.
int runCommandLine(int argc, char** argv);

} // namespace smscope
