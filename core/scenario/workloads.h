#pragma once

#include "core/scenario/scenario.h"

namespace smscope {

/// What the model knows of a built-in workload. Its kernels are in gpu/cuda/workloads.
struct Workload {
    std::string name;
    std::string summary;
    std::vector<std::string> variants; ///< Empty, or the default first.
    std::int64_t default_size = 0;     ///< 0 when it has no problem size.
    std::int64_t max_size = 0;
    std::string size_unit;
    /// Sets the grid, the block's shape and the least shared memory from the size and variant.
    void (*lay_out)(Launch& launch, int sm_count) = nullptr;
};

const std::vector<Workload>& workloads();
const Workload& find_workload(std::string_view name);

/// The compiler takes no lower cap on registers per thread.
inline constexpr int least_register_cap = 24;

/// Whether the grid is the user's to choose, not derived from a problem size.
bool takes_grid(const Launch& launch);

/// The launch as it will run: expressions evaluated, `grid`, `size` and `variant` set, and the block's
/// shape, registers and shared memory made what the workload needs.
Launch resolve_launch(const Scenario& scenario, size_t index, const Device& device);

/// The limit that the resolved launch breaks and the nearest value that works; empty when it can run.
std::string why_launch_does_not_fit(const Launch& resolved, const Device& device);
/// Fails with that reason, if there is one.
void check_launch_fits(const Launch& resolved, const Device& device);

} // namespace smscope
