#pragma once

#include "core/client/process/process.h"

namespace smscope::test {

/// A prefix behind which the agent beside this program offers a simulated GPU. The home folder does not
/// exist, so that no installed agent is taken instead.
inline const std::string via_simulated_agent = "env HOME=/nonexistent SMSCOPE_AGENT_SIMULATE=1";

/// A command that records one launch of three blocks, and then runs `script` in a shell.
inline CommandLine launch_then(const std::string& script) {
    const std::string program = own_program_path().replace_filename("smscope-fake-program").string();
    return {"sh", "-c", "\"$0\"; " + script, program};
}

} // namespace smscope::test
