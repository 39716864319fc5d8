#include "core/scenario/total_threads.h"

#include "core/base/error.h"
#include "core/base/math.h"
#include "core/base/text.h"
#include "core/scenario/knob_fields.h"
#include "core/scenario/resolve_launch.h"

#include <algorithm>

namespace smscope {
namespace {

/// The largest grid, of the largest blocks.
constexpr std::int64_t most_total_threads = std::int64_t{INT32_MAX} * 1024;

std::optional<Launch> resolved_if_possible(const Scenario& scenario, size_t launch, const Device& device) {
    try {
        return resolve_launch(scenario, launch, device);
    } catch (const Error&) {
        // Running it fails in the same way, and says why.
        return std::nullopt;
    }
}

} // namespace

TotalThreads parse_total_threads(std::string_view text) {
    if (text.find_first_of("xX") == std::string_view::npos) {
        return {parse_whole(text, 1, most_total_threads)};
    }
    const Dim3 shape = parse_dim3(text);
    return {shape.x, shape.y, shape.z};
}

std::string to_string(const TotalThreads& total) {
    if (total.z != 1) {
        return fmt::format("{}x{}x{}", total.x, total.y, total.z);
    }
    return total.y != 1 ? fmt::format("{}x{}", total.x, total.y) : std::to_string(total.x);
}

Dim3 grid_for(const TotalThreads& total, Dim3 block, Dim3 cluster) {
    const auto blocks = [&](std::int64_t threads, std::int64_t per_block, std::int64_t multiple) {
        const std::int64_t count = round_up((threads - 1) / per_block + 1, multiple);
        if (count > INT32_MAX) {
            fail(ErrorKind::does_not_fit,
                 "{} threads in blocks of {} need a grid over the limit of {}. Use larger blocks.",
                 to_string(total), to_string(block), INT32_MAX);
        }
        return static_cast<std::uint32_t>(count);
    };
    if (total.y == 1 && total.z == 1) {
        // One row of clusters.
        const std::int64_t per_column = (total.x - 1) / cluster.y / cluster.z + 1;
        return {blocks(per_column, block.count(), cluster.x), cluster.y, cluster.z};
    }
    return {blocks(total.x, block.x, cluster.x), blocks(total.y, block.y, cluster.y),
            blocks(total.z, block.z, cluster.z)};
}

bool states_total_threads(const Launch& launch) {
    return launch.total_threads || launch.expressions.contains(knob_key::total_threads);
}

bool states_grid(const Launch& launch) {
    return launch.grid || launch.expressions.contains(knob_key::grid) || states_total_threads(launch);
}

bool can_keep_work(const Launch& launch) {
    return built_in_of(launch) == nullptr && !launch.expressions.contains(knob_key::grid) &&
           !launch.expressions.contains(knob_key::total_threads);
}

TotalThreads total_threads_of(const Launch& resolved) {
    const Dim3 grid = resolved.grid.value_or(Dim3{});
    const Dim3 block = resolved.block.threads;
    const auto product = [](std::int64_t a, std::int64_t b, std::int64_t most) {
        return a > most / std::max<std::int64_t>(b, 1) ? most : std::max<std::int64_t>(a * b, 1);
    };
    // Only code reads a block's position, so only code needs the grid to keep its shape.
    if (is_kernel_file(resolved) && grid.count() != grid.x) {
        return {product(grid.x, block.x, INT32_MAX), product(grid.y, block.y, INT32_MAX),
                product(grid.z, block.z, INT32_MAX)};
    }
    return {product(grid.count(), block.count(), most_total_threads)};
}

void hold_total_threads(Scenario& scenario, size_t launch, const Device& device) {
    Launch& written = scenario.launches.at(launch);
    if (!can_keep_work(written) || written.total_threads) {
        return;
    }
    if (const auto resolved = resolved_if_possible(scenario, launch, device)) {
        written.total_threads = total_threads_of(*resolved);
        written.grid.reset();
    }
}

void hold_grid(Scenario& scenario, size_t launch, const Device& device) {
    Launch& written = scenario.launches.at(launch);
    if (!can_keep_work(written) || !written.total_threads) {
        return;
    }
    if (const auto resolved = resolved_if_possible(scenario, launch, device)) {
        written.grid = resolved->grid;
        written.total_threads.reset();
    }
}

void keep_work(Scenario& changed, const Scenario& before, const Device& device) {
    for (size_t index = 0; index < std::min(changed.launches.size(), before.launches.size()); ++index) {
        Launch& launch = changed.launches[index];
        const Launch& old = before.launches[index];
        const bool may_be_resized = launch.block.threads != old.block.threads ||
                                    launch.expressions.contains(knob_key::block) ||
                                    old.expressions.contains(knob_key::block);
        if (!may_be_resized || !can_keep_work(launch) || launch.total_threads || launch.grid != old.grid) {
            continue;
        }
        const auto was = resolved_if_possible(before, index, device);
        const auto now = resolved_if_possible(changed, index, device);
        if (was && now && was->block.threads != now->block.threads) {
            launch.total_threads = total_threads_of(*was);
            launch.grid.reset();
        }
    }
}

} // namespace smscope
