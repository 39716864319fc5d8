#pragma once

#include <memory>
#include <string>
#include <vector>

class QProcess;

namespace smscope {

/// Starts a process that Ctrl+C in the terminal leaves alone: it is for us to decide what that stops.
std::unique_ptr<QProcess> startProcess(const std::vector<std::string>& command);

/// Runs `sh` behind the prefix and gives it `script`, one line, on its input. A script given as an
/// argument would need quoting for ssh and none for srun or docker. Whatever follows the line must not be
/// written before the script answers, since the shell reads ahead.
std::unique_ptr<QProcess> startRemoteShell(const std::string& via, const std::string& script);

/// "exited with status 255" or "was killed"
std::string endingOf(const QProcess& process);

/// Where `smscope agent install` puts this version's agent, as a word for the remote shell to expand.
std::string installedAgentFolder();

} // namespace smscope
