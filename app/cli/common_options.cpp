#include "app/cli/common_options.h"

#include "core/base/text.h"

#include <fmt/core.h>

namespace smscope {

void TargetOptions::addTo(CLI::App& parser) {
    parser.add_option("--gpu", gpu, "Which GPU; see `smscope devices`")
        ->check(numberBetween(0, INT32_MAX))
        ->type_name("N");
    parser.add_option("--opencl", opencl, "Run on this OpenCL device instead, which may be the processor")
        ->check(numberBetween(0, INT32_MAX))
        ->type_name("N")
        ->excludes("--gpu");
    addViaOption(parser, via);
}

CLI::Option* addViaOption(CLI::App& parser, std::string& prefix) {
    return parser.add_option("--via", prefix, "A command that reaches the GPU's machine: 'ssh host'")
        ->type_name("PREFIX");
}

void addScenarioArgument(CLI::App& parser, std::string& path) {
    parser.add_option("SCENARIO", path, "A scenario file; - for stdin")->type_name("");
}

void addOutputOption(CLI::App& parser, std::string& path) {
    parser
        .add_option("-o,--output", path,
                    ".smtrace, .png, .svg, .pdf, .gif, .html (a report), .csv or .json (for Perfetto)")
        ->type_name("OUT")
        ->required();
}

void addScopeOptions(CLI::App& parser, std::string& range, std::optional<int>& gpu) {
    parser
        .add_option("--range", range,
                    "Only a part: 10us:50us, step (the typical one), step:3 or a range's name")
        ->type_name("RANGE");
    parser.add_option("--gpu", gpu, "Only this GPU of the trace")
        ->check(numberBetween(0, INT32_MAX))
        ->type_name("N");
}

void addTimeoutOption(CLI::App& parser, double& seconds) {
    parser
        .add_option("--timeout", seconds,
                    fmt::format("Stop launches that run longer than this; {} by default", seconds))
        ->check(numberBetween(0.001, 1e6))
        ->type_name("SECONDS");
}

CLI::Validator numberBetween(double least, double most) {
    const auto complaint = [least, most](const std::string& text) {
        const std::optional<double> number = parse_number(text);
        const bool fits = number && *number >= least && *number <= most;
        return fits ? "" : fmt::format("'{}' is not a number from {} to {}", text, least, most);
    };
    return {complaint, ""};
}

} // namespace smscope
