#include "core/protocol/record_options.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace smscope {
namespace {

constexpr std::array<std::string_view, 4> detail_names{"auto", "blocks", "starts", "kernels"};
constexpr std::array<std::string_view, 2> recorder_names{"twin", "hooks"};

constexpr std::array<RecordFlag, 15> flags_of_record{{
    {"--detail", "LEVEL",
     "auto: every start, and every end where that is cheap (default); blocks: every start and end; starts: "
     "ends may be inferred; kernels: kernel times and copies only"},
    {"--recorder", "NAME",
     "twin: run a copy of each kernel that measures itself; hooks: patch kernels through NVIDIA's Sanitizer "
     "API (default: the best that is known to work on the GPU)"},
    {"--copies", "", "Record memory copies beside the blocks; needs twins, and slows graphs"},
    {"--host-calls", "", "Record the calls in which the host waits, copies, allocates or loads code"},
    {"--baseline", "",
     "Run the program a second time, untouched, to measure what recording cost each kernel"},
    {"--kernel", "REGEX", "Record only kernels whose full name contains a match"},
    {"--skip", "N", "Leave out each process's first N matching launches"},
    {"--count", "N", "Record at most N launches in each process"},
    {"--profiler-range", "", "Record only between cudaProfilerStart and cudaProfilerStop"},
    {"--buffer", "BYTES", "GPU memory for block records in each context (default 256M)"},
    {"--max-blocks", "N", "Keep only launch times after a process's first N blocks (default 100000000)"},
    {"--dir", "DIR", "Run the program in this folder, on the GPU's machine"},
    {"--env", "NAME=VALUE", "Set a variable for the program; may be repeated"},
    {"--gpu", "N", "Let the program see only this GPU (default: all that it would see)"},
    {"--title", "TEXT", "The trace's title (default: the command)"},
}};

const RecordFlag& record_flag_named(std::string_view name) {
    const auto* flag = std::ranges::find(flags_of_record, name, &RecordFlag::name);
    if (flag == flags_of_record.end()) {
        std::vector<std::string> names;
        for (const RecordFlag& known : flags_of_record) {
            names.emplace_back(known.name);
        }
        fail(ErrorKind::usage, "record has no option '{}'.{}", name, suggestion(name, names));
    }
    return *flag;
}

std::int64_t whole_flag_value(std::string_view name, std::string_view text, double least, double most) {
    const auto number = parse_number(text);
    if (!number || *number != std::floor(*number) || *number < least || *number > most) {
        fail(ErrorKind::usage, "{} takes a whole number from {:.0f} to {:.0f}, not '{}'.", name, least, most,
             text);
    }
    return static_cast<std::int64_t>(*number);
}

} // namespace

std::string_view to_string(RecordDetail detail) {
    return detail_names[static_cast<size_t>(detail)];
}

std::string_view to_string(RecorderChoice recorder) {
    return recorder_names[static_cast<size_t>(recorder)];
}

std::span<const RecordFlag> record_flags() {
    return flags_of_record;
}

void set_record_flag(RecordOptions& options, std::string_view name, std::string_view value) {
    constexpr double most = 1e15;
    record_flag_named(name);
    if (name == "--detail") {
        const auto* found = std::ranges::find(detail_names, value);
        if (found == detail_names.end()) {
            fail(ErrorKind::usage, "--detail is auto, blocks, starts or kernels, not '{}'.", value);
        }
        options.detail = static_cast<RecordDetail>(found - detail_names.begin());
    } else if (name == "--recorder") {
        const auto* found = std::ranges::find(recorder_names, value);
        if (found == recorder_names.end()) {
            fail(ErrorKind::usage, "--recorder is twin or hooks, not '{}'.", value);
        }
        options.recorder = static_cast<RecorderChoice>(found - recorder_names.begin());
    } else if (name == "--copies") {
        options.copies = true;
    } else if (name == "--host-calls") {
        options.host_calls = true;
    } else if (name == "--baseline") {
        options.baseline = true;
    } else if (name == "--kernel") {
        options.kernel = value;
    } else if (name == "--skip") {
        options.skip = whole_flag_value(name, value, 0, most);
    } else if (name == "--count") {
        options.count = whole_flag_value(name, value, 1, most);
    } else if (name == "--profiler-range") {
        options.profiler_range = true;
    } else if (name == "--buffer") {
        options.buffer_bytes = parse_bytes(value);
        if (options.buffer_bytes < std::int64_t{1} << 20) {
            fail(ErrorKind::usage, "--buffer must be at least 1M, not '{}'.", value);
        }
    } else if (name == "--max-blocks") {
        options.max_blocks = whole_flag_value(name, value, 0, most);
    } else if (name == "--dir") {
        options.directory = value;
    } else if (name == "--env") {
        if (value.find('=') == std::string_view::npos || value.starts_with('=')) {
            fail(ErrorKind::usage, "--env takes NAME=VALUE, not '{}'.", value);
        }
        options.environment.emplace_back(value);
    } else if (name == "--gpu") {
        options.gpu = static_cast<int>(whole_flag_value(name, value, 0, 1023));
    } else {
        options.title = value;
    }
}

std::vector<std::string> record_arguments(const RecordOptions& options) {
    const RecordOptions defaults;
    std::vector<std::string> words;
    const auto add = [&](bool wanted, std::string_view name, const auto& value) {
        if (wanted) {
            words.push_back(record_flag_named(name).value.empty() ? std::string(name)
                                                                  : fmt::format("{}={}", name, value));
        }
    };
    add(options.detail != defaults.detail, "--detail", to_string(options.detail));
    add(options.recorder.has_value(), "--recorder",
        to_string(options.recorder.value_or(RecorderChoice::twin)));
    add(options.copies, "--copies", "");
    add(options.host_calls, "--host-calls", "");
    add(options.baseline, "--baseline", "");
    add(!options.kernel.empty(), "--kernel", options.kernel);
    add(options.skip != 0, "--skip", options.skip);
    add(options.count.has_value(), "--count", options.count.value_or(0));
    add(options.profiler_range, "--profiler-range", "");
    add(options.buffer_bytes != defaults.buffer_bytes, "--buffer", options.buffer_bytes);
    add(options.max_blocks != defaults.max_blocks, "--max-blocks", options.max_blocks);
    add(!options.directory.empty(), "--dir", options.directory);
    for (const std::string& variable : options.environment) {
        add(true, "--env", variable);
    }
    add(options.gpu.has_value(), "--gpu", options.gpu.value_or(0));
    add(!options.title.empty(), "--title", options.title);
    words.emplace_back("--");
    words.insert(words.end(), options.command.begin(), options.command.end());
    return words;
}

RecordOptions parse_record_arguments(std::span<const std::string> arguments, std::string* output) {
    RecordOptions options;
    auto word = arguments.begin();
    while (word != arguments.end() && word->starts_with('-')) {
        const std::string_view text = *word++;
        if (text == "--") {
            break;
        }
        const size_t equals = text.find('=');
        const std::string_view name = text.substr(0, equals);
        const bool is_output = output != nullptr && (name == "-o" || name == "--output");
        std::string_view value;
        if (equals != std::string_view::npos) {
            value = text.substr(equals + 1);
        } else if (is_output || !record_flag_named(name).value.empty()) {
            if (word == arguments.end()) {
                fail(ErrorKind::usage, "{} needs a value.", name);
            }
            value = *word++;
        }
        if (is_output) {
            *output = value;
        } else {
            set_record_flag(options, name, value);
        }
    }
    options.command.assign(word, arguments.end());
    if (options.command.empty()) {
        fail(ErrorKind::usage, "Name the program to record after '--', as in: -- python train.py");
    }
    return options;
}

} // namespace smscope
