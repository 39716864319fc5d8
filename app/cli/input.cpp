#include "app/cli/input.h"

#include "app/cli/terminal.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/scenario/scenario_file.h"

#include <algorithm>

namespace smscope {
namespace {

constexpr const char* stdinWord = "-";
constexpr const char* stdinName = "The input";

} // namespace

Trace openTraceArgument(const std::vector<std::string>& files, const OpenOptions& options) {
    if (std::ranges::count(files, stdinWord) == 0) {
        return open_trace({files.begin(), files.end()}, options, terminalProgress());
    }
    if (files.size() > 1) {
        fail(ErrorKind::usage, "The parts of one run must all be files, so none can be - for stdin.");
    }
    std::string bytes = readStandardInput();
    return open_trace_bytes(std::move(bytes), stdinName, options, terminalProgress());
}

std::vector<CompiledKernel> loadLogArgument(const std::string& file) {
    if (file == stdinWord) {
        return parse_compiler_output(decode_text(readStandardInput()), stdinName);
    }
    return load_compiler_output(file);
}

Scenario loadScenarioArgument(const std::string& file) {
    if (file.empty()) {
        return default_scenario();
    }
    if (file == stdinWord) {
        return parse_scenario(decode_text(readStandardInput()), stdinName);
    }
    if (as_kernel_file(file)) {
        fail(ErrorKind::bad_input, "{0} is not a scenario. A kernel file goes to --workload: --workload {0}",
             file);
    }
    try {
        return load_scenario(file);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::io || kind_of_file(file) == FileKind::scenario) {
            throw;
        }
        // A file of another kind is met with the option that takes it.
        fail(error.kind(),
             "{} To draw a trace use `smscope export`, and to reschedule one `smscope simulate --replay`. "
             "A build log goes to `smscope occupancy --from`.",
             to_lower(file).ends_with(".json") ? error.what() : file + " is not a scenario.");
    }
}

} // namespace smscope
