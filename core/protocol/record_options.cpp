#include "core/protocol/record_options.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace smscope {
namespace {

constexpr std::array<std::string_view, 6> detail_names{"auto",    "blocks", "starts",
                                                       "kernels", "warps",  "loops"};
constexpr std::array<std::string_view, 2> recorder_names{"twin", "hooks"};

/// A flag as it was given.
struct GivenFlag {
    std::string_view name;
    std::string_view value;

    [[noreturn]] void refuse(std::string_view wanted) const {
        fail(ErrorKind::usage, "{} takes {}, not '{}'.", name, wanted, value);
    }

    [[nodiscard]] std::int64_t whole(double least, double most = 1e15) const {
        const auto number = parse_number(value);
        if (!number || *number != std::floor(*number) || *number < least || *number > most) {
            refuse(fmt::format("a whole number from {:.0f} to {:.0f}", least, most));
        }
        return static_cast<std::int64_t>(*number);
    }

    template <typename Choice>
    [[nodiscard]] Choice choice(std::span<const std::string_view> names) const {
        const auto found = std::ranges::find(names, value);
        if (found == names.end()) {
            refuse(fmt::format("{} or {}", join({names.begin(), names.end() - 1}, ", "), names.back()));
        }
        return static_cast<Choice>(found - names.begin());
    }
};

/// One for each time that a flag is given.
using FlagValues = std::vector<std::string>;

struct RecordFlagRow {
    RecordFlag flag;
    void (*set)(RecordOptions&, GivenFlag);
    FlagValues (*values)(const RecordOptions&);
};

/// Nothing while the field has its default.
template <auto Field>
FlagValues flag_values(const RecordOptions& options) {
    const auto& field = options.*Field;
    if (field == RecordOptions{}.*Field) {
        return {};
    }
    const auto text = [](const auto& value) {
        if constexpr (std::is_enum_v<std::remove_cvref_t<decltype(value)>>) {
            return std::string(to_string(value));
        } else {
            return fmt::format("{}", value);
        }
    };
    if constexpr (requires { field.has_value(); }) {
        return {text(*field)};
    } else {
        return {text(field)};
    }
}

template <bool RecordOptions::* Field>
constexpr RecordFlagRow switch_flag(std::string_view name, std::string_view help) {
    return {{name, "", help}, [](RecordOptions& to, GivenFlag) { to.*Field = true; }, flag_values<Field>};
}

template <std::string RecordOptions::* Field>
constexpr RecordFlagRow text_flag(RecordFlag flag) {
    return {flag, [](RecordOptions& to, GivenFlag given) { to.*Field = given.value; }, flag_values<Field>};
}

template <auto Field, int Least>
constexpr RecordFlagRow count_flag(std::string_view name, std::string_view help) {
    const auto set = [](RecordOptions& to, GivenFlag given) { to.*Field = given.whole(Least); };
    return {{name, "N", help}, set, flag_values<Field>};
}

void set_buffer_bytes(RecordOptions& options, GivenFlag given) {
    options.buffer_bytes = parse_bytes(given.value);
    if (options.buffer_bytes < std::int64_t{1} << 20) {
        given.refuse("at least 1M");
    }
}

void add_program_variable(RecordOptions& options, GivenFlag given) {
    if (given.value.find('=') == std::string_view::npos || given.value.starts_with('=')) {
        given.refuse("NAME=VALUE");
    }
    options.environment.emplace_back(given.value);
}

constexpr RecordFlagRow record_flag_table[] = {
    {{"--detail", "LEVEL",
      "auto (default) or starts: every block's start, and its end, which hooks only infer; blocks: every "
      "start and end; kernels: kernel times and copies only; warps: each warp's start and end "
      "too; loops: warps, and each turn of a kernel's outermost loops"},
     [](RecordOptions& to, GivenFlag given) { to.detail = given.choice<RecordDetail>(detail_names); },
     flag_values<&RecordOptions::detail>},
    {{"--recorder", "NAME",
      "twin: run a copy of each kernel that measures itself; hooks: patch kernels through NVIDIA's Sanitizer "
      "API (default: the best that is known to work on the GPU)"},
     [](RecordOptions& to, GivenFlag given) { to.recorder = given.choice<RecorderChoice>(recorder_names); },
     flag_values<&RecordOptions::recorder>},
    switch_flag<&RecordOptions::copies>(
        "--copies", "Record memory copies beside the blocks; needs twins, and slows graphs"),
    switch_flag<&RecordOptions::host_calls>(
        "--host-calls", "Record the calls in which the host waits, copies, allocates or loads code"),
    switch_flag<&RecordOptions::baseline>(
        "--baseline", "Run the program a second time, untouched, to measure what recording cost each kernel"),
    text_flag<&RecordOptions::kernel>(
        {"--kernel", "REGEX", "Record only kernels whose full name contains a match"}),
    count_flag<&RecordOptions::skip, 0>("--skip", "Leave out each process's first N matching launches"),
    count_flag<&RecordOptions::count, 1>("--count", "Record at most N launches in each process"),
    switch_flag<&RecordOptions::profiler_range>("--profiler-range",
                                                "Record only between cudaProfilerStart and cudaProfilerStop"),
    {{"--buffer", "BYTES", "GPU memory for block records in each context (default 256M)"},
     set_buffer_bytes,
     flag_values<&RecordOptions::buffer_bytes>},
    count_flag<&RecordOptions::max_blocks, 0>(
        "--max-blocks", "Keep only launch times after a process's first N blocks (default 100000000)"),
    text_flag<&RecordOptions::directory>(
        {"--dir", "DIR", "Run the program in this folder, on the GPU's machine"}),
    {{"--env", "NAME=VALUE", "Set a variable for the program; may be repeated"},
     add_program_variable,
     [](const RecordOptions& options) { return options.environment; }},
    {{"--gpu", "N", "Let the program see only this GPU (default: all that it would see)"},
     [](RecordOptions& to, GivenFlag given) { to.gpu = static_cast<int>(given.whole(0, 1023)); },
     flag_values<&RecordOptions::gpu>},
    text_flag<&RecordOptions::title>({"--title", "TEXT", "The trace's title (default: the command)"}),
};

const RecordFlagRow& record_flag_named(std::string_view name) {
    std::vector<std::string> names;
    for (const RecordFlagRow& row : record_flag_table) {
        if (row.flag.name == name) {
            return row;
        }
        names.emplace_back(row.flag.name);
    }
    fail(ErrorKind::usage, "record has no option '{}'.{}", name, suggestion(name, names));
}

} // namespace

std::string_view to_string(RecordDetail detail) {
    return detail_names[static_cast<size_t>(detail)];
}

std::string_view to_string(RecorderChoice recorder) {
    return recorder_names[static_cast<size_t>(recorder)];
}

std::span<const RecordFlag> record_flags() {
    static constexpr auto flags = [] {
        std::array<RecordFlag, std::size(record_flag_table)> all;
        std::ranges::transform(record_flag_table, all.begin(), &RecordFlagRow::flag);
        return all;
    }();
    return flags;
}

void set_record_flag(RecordOptions& options, std::string_view name, std::string_view value) {
    record_flag_named(name).set(options, {name, value});
}

std::vector<std::string> record_arguments(const RecordOptions& options) {
    std::vector<std::string> words;
    for (const RecordFlagRow& row : record_flag_table) {
        const bool is_switch = row.flag.value.empty();
        for (const std::string& value : row.values(options)) {
            words.push_back(is_switch ? std::string(row.flag.name)
                                      : fmt::format("{}={}", row.flag.name, value));
        }
    }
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
        } else if (is_output || !record_flag_named(name).flag.value.empty()) {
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
