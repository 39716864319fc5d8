#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smscope {

enum class RecordDetail { automatic, blocks, starts, kernels, warps, loops };
std::string_view to_string(RecordDetail detail);

/// Overrides the agent's choice of how blocks are recorded.
enum class RecorderChoice { twin, hooks };
std::string_view to_string(RecorderChoice recorder);

/// What to record. docs/recording.md describes each.
struct RecordOptions {
    std::vector<std::string> command;
    std::string directory;
    std::vector<std::string> environment; ///< NAME=VALUE
    std::optional<int> gpu;

    RecordDetail detail = RecordDetail::automatic;
    std::optional<RecorderChoice> recorder;
    bool copies = false;
    bool host_calls = false;
    bool baseline = false;

    std::string kernel;
    std::int64_t skip = 0;
    std::optional<std::int64_t> count;
    bool profiler_range = false;

    std::int64_t buffer_bytes = std::int64_t{256} << 20;
    std::int64_t max_blocks = 100'000'000;
    std::string title;

    bool operator==(const RecordOptions&) const = default;
};

/// One flag of `smscope record`, which `smscope-agent record` takes too.
struct RecordFlag {
    std::string_view name;  ///< "--detail"
    std::string_view value; ///< What the help calls its value; empty for a switch.
    std::string_view help;
};
std::span<const RecordFlag> record_flags();

/// Fails with a usage error that names the flag. A switch ignores `value`.
void set_record_flag(RecordOptions& options, std::string_view name, std::string_view value);

/// The options as a command line: flags, "--" and the command. The "record" request carries this.
std::vector<std::string> record_arguments(const RecordOptions& options);
/// The reverse. If `output` is given, -o is accepted too.
RecordOptions parse_record_arguments(std::span<const std::string> arguments, std::string* output = nullptr);

} // namespace smscope
