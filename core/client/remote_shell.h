#pragma once

#include "core/client/process/process.h"

namespace smscope {

/// Runs `sh` behind the prefix `via`, and gives it `script`, one line, on its input: as an argument it would
/// need quoting for ssh and none for srun or docker. Write nothing more until the script has answered, since
/// the shell reads ahead.
std::unique_ptr<Process> start_remote_shell(const std::string& via, const std::string& script);

/// Variables for every ssh that is started as a prefix from now on. The window sets those that make it ask
/// for passwords in a dialog. Call this before any thread uses a link.
void set_ssh_variables(std::map<std::string, std::string> variables);

} // namespace smscope
