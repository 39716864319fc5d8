#pragma once

// A launch gives either its grid, or its total threads. With the total, the block size only says how the work
// is cut up, and the grid follows it.

#include "core/scenario/scenario.h"

namespace smscope {

/// Reads "1048576" or "1024x1024".
TotalThreads parse_total_threads(std::string_view text);
std::string to_string(const TotalThreads& total);

/// The smallest grid of whole clusters that has at least `total` threads. Fails if no grid is that large.
Dim3 grid_for(const TotalThreads& total, Dim3 block, Dim3 cluster);

/// Whether the launch says how large its grid is, in either way, by a value or by an expression.
bool states_grid(const Launch& launch);
/// Whether it does so by its total threads.
bool states_total_threads(const Launch& launch);
/// Whether the user can choose between a fixed grid and fixed total threads. A built-in workload's work is
/// its problem size, and an expression already says what follows what.
bool can_keep_work(const Launch& launch);

/// The threads of a resolved launch's whole grid.
TotalThreads total_threads_of(const Launch& resolved);

// These two leave what runs as it is, and change only what a new block size will do. Neither touches a launch
// that cannot keep its work, or that does not resolve.

/// Replaces the launch's grid by its total threads.
void hold_total_threads(Scenario& scenario, size_t launch, const Device& device);
/// Replaces its total threads by the grid that they give.
void hold_grid(Scenario& scenario, size_t launch, const Device& device);

/// Gives each launch whose block size differs from that in `before` the total threads that it had there,
/// unless its grid was changed too.
void keep_work(Scenario& changed, const Scenario& before, const Device& device);

} // namespace smscope
