#pragma once

#include "core/base/json.h"

#include <array>

// The agent asks about the GPUs, and tests a recorder, by starting itself with one of these flags. Each
// prints JSON.
namespace smscope {

/// Prints a list with each GPU's name, compute capability and CUDA version.
inline constexpr const char* list_gpus_flag = "--list-gpus";
/// Takes the GPU's number, runs some kernels on it, and prints a SelfTestReport.
inline constexpr const char* self_test_flag = "--self-test";

/// The same for the depths of warps and loops, with kernels of known turns too.
inline constexpr const char* self_test_inside_flag = "--self-test-inside";

/// Their names begin with this. In them, each warp of block B makes 1 + B % most_test_turns turns.
inline constexpr const char* looping_test_kernel = "smscope_test_turns";
inline constexpr unsigned most_test_turns = 7;

/// The kernel that has the PTX probe in it. It is launched once.
inline constexpr const char* probed_test_kernel = "smscope_test_uneven";

/// What one run of the self-test's kernels saw. It does not know whether it is being recorded.
struct SelfTestReport {
    std::vector<std::uint64_t> checksums;
    /// The SM, start and end of each block of the probed kernel, by the probe.
    std::vector<std::array<std::int64_t, 3>> probed_blocks;
    std::int64_t timer_step_ns = 0;

    // The least times seen for a kernel that adds one to a float: the host's to launch one warp of it, the
    // GPU's to run that as a node of a graph, and the GPU's for each block of a large grid.
    double launch_ns = 0;
    double node_ns = 0;
    double block_ns = 0;

    std::int64_t launches = 0; ///< How many kernels ran, those of graphs included.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SelfTestReport, checksums, probed_blocks, timer_step_ns, launch_ns,
                                   node_ns, block_ns, launches)

} // namespace smscope
