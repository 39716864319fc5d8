#pragma once

#include "core/base/dim3.h"
#include "core/base/note_codes.h"

#include <array>
#include <cstdint>

// What the agent and its injected library exchange, through files in one folder. Both come from one
// build, so the structures are written as they lie in memory.
namespace smscope::spool {

inline constexpr const char* folder_variable = "SMSCOPE_RECORDING";
inline constexpr const char* settings_file = "settings";
/// Each process writes NAME.events, a sequence of entries, and NAME.blocks, the hooks' raw records.
inline constexpr const char* events_extension = ".events";
inline constexpr const char* blocks_extension = ".blocks";

enum class Mode : std::uint32_t { automatic, blocks, starts, kernels };
using Text = std::array<char, 4096>;

struct Settings {
    Mode mode = Mode::automatic;
    bool wait_for_profiler_start = false;
    std::int64_t skip = 0;
    std::int64_t count = INT64_MAX;
    std::int64_t buffer_bytes = 0;
    std::int64_t max_blocks = 0;
    Text kernel_pattern{};
    Text library{}; ///< CUPTI for Mode::kernels, otherwise the Sanitizer API.
};

enum class Kind : std::uint32_t {
    none, ///< The file is zero beyond its last entry.
    process,
    gpu,
    name,
    launch,
    drained,
    clock,
    call,
    copy,
    range_start,
    range_end,
    profiling,
    note,
    padding,
};

/// Precedes one of the structures below, and that entry's text. Entries start at multiples of 8.
struct EntryHeader {
    Kind kind = Kind::none;
    std::uint32_t bytes = 0; ///< After this header.
};

// Host times are CLOCK_MONOTONIC_RAW, which all processes share and NTP does not bend.

/// Its text is the program's name.
struct Process {
    static constexpr Kind kind = Kind::process;
    std::int64_t pid = 0;
    std::int64_t started_ns = 0;
};

/// Its text is the product's name.
struct Gpu {
    static constexpr Kind kind = Kind::gpu;
    std::int32_t ordinal = 0; ///< As this process numbers it.
    std::int32_t compute = 0; ///< 90 for 9.0.
    std::int32_t sm_count = 0;
    std::array<char, 16> uuid{};
    std::array<char, 32> pci_bus_id{};
};

/// Its text is a kernel's symbol.
struct Name {
    static constexpr Kind kind = Kind::name;
    std::uint32_t id = 0;
};

/// What the hooks write for a launch; see hook_records.h.
enum class Hooks : std::uint32_t { none, first_block, starts, starts_and_ends };

struct Launch {
    static constexpr Kind kind = Kind::launch;
    std::uint64_t id = 0;
    std::uint64_t call = 0;
    std::uint32_t name = 0;
    std::int32_t gpu = 0;
    std::int64_t stream = 0;
    std::int32_t priority = 0;
    Dim3 grid;
    Dim3 block;
    Dim3 cluster;
    std::int32_t regs = 0;
    std::int32_t smem_bytes = -1; ///< Negative, here and below, when unknown.
    std::int32_t carveout = -1;
    std::int32_t smem_config = -1;
    Hooks hooks = Hooks::none;
    std::int32_t record_words = 0;
    bool exit_hooked = false; ///< It paid for the exit hook, whether or not there was room for its ends.
    bool in_graph = false;
    std::int64_t start_ns = 0; ///< From CUPTI alone, in host time.
    std::int64_t end_ns = 0;
};

/// A launch's records have reached the .blocks file.
struct Drained {
    static constexpr Kind kind = Kind::drained;
    std::uint64_t launch = 0;
    std::uint64_t offset = 0;
    std::int64_t marker_ns = 0; ///< The GPU's time when the launch, or its graph, had ended; 0 if not taken.
};

/// The host's clock and a GPU's, read together.
struct Clock {
    static constexpr Kind kind = Kind::clock;
    std::int32_t gpu = 0;
    std::int32_t timer_step_ns = 0;
    std::int64_t host_ns = 0;
    std::int64_t gpu_ns = 0;
};

/// The host's call that issued one launch, or a graph of them.
struct Call {
    static constexpr Kind kind = Kind::call;
    std::uint64_t id = 0;
    std::int64_t thread = 0;
    std::int64_t host_ns = 0;
};

/// Its text is the direction.
struct Copy {
    static constexpr Kind kind = Kind::copy;
    std::int32_t gpu = 0;
    std::int64_t stream = 0;
    std::int64_t bytes = 0;
    std::int64_t start_ns = 0;
    std::int64_t end_ns = 0;
};

/// Its text is the NVTX range's name.
struct RangeStart {
    static constexpr Kind kind = Kind::range_start;
    std::uint64_t id = 0;
    std::int64_t thread = 0;
    std::int64_t host_ns = 0;
};

struct RangeEnd {
    static constexpr Kind kind = Kind::range_end;
    std::uint64_t id = 0;
    std::int64_t host_ns = 0;
};

/// cudaProfilerStart or cudaProfilerStop.
struct Profiling {
    static constexpr Kind kind = Kind::profiling;
    bool on = false;
    std::int64_t host_ns = 0;
};

/// Its text is the note's one value, if the code takes one.
struct NoteEntry {
    static constexpr Kind kind = Kind::note;
    NoteCode code{};
};

} // namespace smscope::spool
