#pragma once

#include "core/formats/compiler_output.h"
#include "core/formats/open.h"

// The files that a command reads. In each place, "-" stands for stdin.
namespace smscope {

/// Reads stdin before it calls terminalProgress(), so that Ctrl+C still ends a wait for input.
Trace openTraceArgument(const std::vector<std::string>& files, const OpenOptions& options);
std::vector<CompiledKernel> loadLogArgument(const std::string& file);
/// The default scenario if `file` is empty.
Scenario loadScenarioArgument(const std::string& file);

} // namespace smscope
