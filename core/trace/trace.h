#pragma once

#include "core/base/note.h"
#include "core/scenario/scenario.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace smscope {

/// A time in the trace's TimeUnit, counted from the first block's start.
using Ticks = std::int64_t;
enum class TimeUnit { nanoseconds, cycles };

struct TimeRange {
    Ticks start = 0;
    Ticks end = 0;

    [[nodiscard]] Ticks length() const { return end - start; }
    bool operator==(const TimeRange&) const = default;
};

/// `estimated` is partly measured, with the rest inferred.
enum class Source { measured, simulated, estimated };
std::string_view to_string(Source source);

/// A block holds its SM over [start, end).
struct Block {
    Ticks start = 0;
    Ticks end = 0;
    std::uint32_t index = 0; ///< Linear, x fastest.
    std::uint16_t sm = 0;    ///< The hardware's id, which need not be dense.
    std::uint16_t lane = 0;  ///< For waves: the SIMD.

    bool operator==(const Block&) const = default;
};

enum class BlockDetail {
    complete,      ///< Every start and end is as the launch's source says.
    ends_inferred, ///< SMs and starts were measured; ends were not.
    on_demand,     ///< Only the launch's span was measured: see estimate_layout().
    unrecorded,    ///< The launch ran, but nothing is known of its blocks.
};

/// Why a launch's next block could not start.
enum class WaitReason { stream_order, earlier_launch, higher_priority, resources, smem_config };

struct Wait {
    WaitReason reason = WaitReason::resources;
    TimeRange time;
    std::optional<int> behind; ///< The launch waited for.

    bool operator==(const Wait&) const = default;
};

enum class ResultCheck { unchecked, right, wrong };

/// What was measured of a launch besides its blocks.
struct Measurements {
    std::optional<Ticks> cupti_ns;    ///< CUPTI's duration of this very launch.
    std::optional<Ticks> probed_ns;   ///< Median kernel time with the probe...
    std::optional<Ticks> unprobed_ns; ///< ...and without it, in the same run or a baseline run.
    std::vector<Ticks> unprobed_samples_ns;
    std::optional<int> unprobed_regs;
    std::optional<int> unprobed_blocks_per_sm;
    std::optional<int> local_bytes; ///< Per thread: spills and stack.
    ResultCheck result = ResultCheck::unchecked;
    bool distorted = false; ///< Recording probably changed this launch's timing: never rank by it.

    bool operator==(const Measurements&) const = default;
};

/// One launch as it ran.
struct LaunchTrace {
    std::string name;
    Source source = Source::measured;
    int device = 0;  ///< Index into Trace::devices.
    int process = 0; ///< Index into Trace::processes; 0 when that is empty.
    std::int64_t stream = 0;
    int priority = 0;
    std::optional<Ticks> issued; ///< When the host asked for it.
    TimeRange time;

    std::optional<Dim3> grid;
    /// As executed: real registers, and the configuration measured or predicted.
    std::optional<BlockShape> shape;
    Dim3 cluster;

    BlockDetail detail = BlockDetail::complete;
    std::vector<Block> blocks;
    /// Raw clock64 readings, parallel to `blocks`; usually empty.
    std::vector<TimeRange> clocks;
    std::int64_t dropped_blocks = 0;

    std::vector<Wait> waits; ///< From the simulator.
    Measurements measurements;
    /// Text to group and filter by; see the tag_ constants.
    std::map<std::string, std::string> tags;
    std::vector<Note> notes;

    bool operator==(const LaunchTrace&) const = default;
};

inline constexpr const char* tag_full_name = "full_name";
inline constexpr const char* tag_workload = "workload";
inline constexpr const char* tag_operator = "operator";
inline constexpr const char* tag_input_shapes = "input_shapes";
inline constexpr const char* tag_range = "range";

/// Something on the time axis that is not a kernel.
struct Span {
    enum class Kind { copy, range, host_wait };

    Kind kind = Kind::range;
    std::string name;
    TimeRange time;
    std::optional<int> device;
    int process = 0;
    std::int64_t track = 0; ///< A copy's stream, or a host thread.
    std::int64_t bytes = 0;

    bool operator==(const Span&) const = default;
};

struct Trace {
    std::string title;
    TimeUnit unit = TimeUnit::nanoseconds;
    bool blocks_are_waves = false; ///< AMD thread traces: each Block is one wave.
    std::vector<Device> devices;
    std::vector<std::string> processes;
    std::vector<LaunchTrace> launches; ///< In issue order.
    std::vector<Span> spans;
    /// What was run, launch for launch, when that is known.
    std::optional<Scenario> scenario;
    std::vector<Note> notes;

    bool operator==(const Trace&) const = default;
};

/// The launches' source, or `estimated` if they differ.
Source source_of(const Trace& trace);
/// From the first launch's start to the last one's end.
TimeRange time_of(const Trace& trace);
std::int64_t stored_block_count(const Trace& trace);

/// Sets each launch's time from its blocks, where it has any, and moves everything so that the first
/// launch starts at zero. Whoever builds a trace calls this last.
void normalize_times(Trace& trace);

/// "207.4 µs" or "5,412 cycles"
std::string format_ticks(double ticks, TimeUnit unit);

} // namespace smscope
