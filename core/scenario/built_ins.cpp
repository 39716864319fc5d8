#include "core/scenario/built_ins.h"

#include "core/base/error.h"
#include "core/base/math.h"
#include "core/scenario/workload_constants.h"

#include <algorithm>

namespace smscope {
namespace {

constexpr std::int64_t mega = 1 << 20;

std::uint32_t blocks_for(std::int64_t items, std::int64_t per_block) {
    return static_cast<std::uint32_t>(ceil_div(items, per_block));
}

/// Too large a block is reported later, with its limit; this only keeps the arithmetic safe.
std::int64_t thread_count(const Launch& launch) {
    return std::min<std::int64_t>(launch.block.threads.count(), mega);
}

void needs_smem(Launch& launch, std::int64_t bytes) {
    launch.block.smem_bytes =
        std::max(launch.block.smem_bytes, static_cast<int>(std::min(bytes, 1024 * mega)));
}

void thread_per_item(Launch& launch, int /*sm_count*/) {
    launch.block.threads = {static_cast<std::uint32_t>(thread_count(launch))};
    launch.grid = Dim3{blocks_for(*launch.size, thread_count(launch))};
}

/// A plain count of threads becomes rows of 16 or, where that does not divide it, of as many as do.
void thread_per_cell(Launch& launch, int /*sm_count*/) {
    Dim3& threads = launch.block.threads;
    if (threads.y == 1 || threads.z != 1) {
        const auto count = static_cast<std::uint32_t>(thread_count(launch));
        std::uint32_t width = 16;
        while (count % width != 0) {
            --width;
        }
        threads = {width, count / width};
    }
    launch.grid = Dim3{blocks_for(*launch.size, threads.x), blocks_for(*launch.size, threads.y)};
}

void lay_out_gemm(Launch& launch, int sm_count) {
    thread_per_cell(launch, sm_count);
    needs_smem(launch, (std::int64_t{launch.block.threads.x} + launch.block.threads.y) * gemm_depth * 4);
    launch.block.barriers = 1;
}

void lay_out_reduction(Launch& launch, int sm_count) {
    thread_per_item(launch, sm_count);
    needs_smem(launch, thread_count(launch) * 4);
    launch.block.barriers = 1;
}

void lay_out_uneven(Launch& launch, int sm_count) {
    launch.block.threads = {static_cast<std::uint32_t>(thread_count(launch))};
    launch.grid = Dim3{static_cast<std::uint32_t>(
        takes_grid(launch) ? launch.grid.value_or(Dim3{static_cast<std::uint32_t>(sm_count)}).count()
                           : *launch.size)};
    needs_smem(launch, launch.variant == "queue" ? 4 : 0);
}

void lay_out_scratch(Launch& launch, int sm_count) {
    thread_per_item(launch, sm_count);
    needs_smem(launch, launch.variant == "claimed" ? 4 : 0);
}

void lay_out_all_pairs(Launch& launch, int sm_count) {
    thread_per_item(launch, sm_count);
    if (takes_tile(launch)) {
        launch.tile = launch.tile.value_or(256);
        needs_smem(launch, std::int64_t{*launch.tile} * 8);
    } else {
        launch.tile.reset();
    }
}

void lay_out_gather(Launch& launch, int sm_count) {
    thread_per_item(launch, sm_count);
    needs_smem(launch, launch.variant == "staged" ? thread_count(launch) * gather_columns * 4 : 0);
}

} // namespace

const std::vector<BuiltInSpec>& built_ins() {
    static const std::vector<BuiltInSpec> all{
        {"vector-add",
         "Adds two vectors: very short blocks, bound by memory.",
         {},
         16 * mega,
         256 * mega,
         "elements",
         thread_per_item},
        {"gemm",
         "Multiplies two square matrices, tiled through shared memory.",
         {},
         2048,
         8192,
         "rows",
         lay_out_gemm},
        {"reduction",
         "Sums a vector by a tree in shared memory.",
         {},
         16 * mega,
         256 * mega,
         "elements",
         lay_out_reduction},
        {"mandelbrot",
         "Draws the Mandelbrot set: blocks of very uneven length.",
         {},
         1024,
         8192,
         "pixels wide",
         thread_per_cell},
        {"scratch",
         "Threads work in scratch memory that belongs to their SM, or to a slot that their block claims.",
         {"per-sm", "claimed"},
         mega,
         16 * mega,
         "threads",
         lay_out_scratch},
        {"uneven",
         "Tasks of uneven cost: a block for each, a fixed share for each block, or a queue.",
         {"blocks", "shares", "queue"},
         8192,
         mega,
         "tasks",
         lay_out_uneven},
        {"pointer-chase",
         "Each thread follows a chain of loads, and mostly waits on memory.",
         {},
         mega / 2,
         16 * mega,
         "threads",
         thread_per_item},
        {"all-pairs",
         "Every thread reads the same array of doubles; 'branchless' drops the i != j test.",
         {"plain", "plain-branchless", "prefetched", "prefetched-branchless", "tiled", "tiled-branchless",
          "constant", "constant-branchless"},
         10000,
         100000,
         "elements",
         lay_out_all_pairs},
        {"gather",
         "Each thread reads its own row, so a warp reads strided columns: directly, or staged through shared "
         "memory.",
         {"direct", "staged"},
         2 * mega,
         16 * mega,
         "rows",
         lay_out_gather},
        {"register-heavy",
         "Each thread keeps 48 values live, and spills when capped.",
         {},
         mega,
         16 * mega,
         "threads",
         thread_per_item},
    };
    return all;
}

const BuiltInSpec& spec_of(const BuiltIn& workload) {
    const auto found = std::ranges::find(built_ins(), workload.name, &BuiltInSpec::name);
    if (found == built_ins().end()) {
        fail(ErrorKind::bad_input, "There is no built-in workload '{}'.", workload.name);
    }
    return *found;
}

const BuiltInSpec* built_in_of(const Launch& launch) {
    const auto* workload = std::get_if<BuiltIn>(&launch.workload);
    return workload != nullptr ? &spec_of(*workload) : nullptr;
}

bool takes_grid(const Launch& launch) {
    const BuiltInSpec* spec = built_in_of(launch);
    const bool loops_over_tasks = launch.variant == "shares" || launch.variant == "queue";
    return spec == nullptr || (spec->name == "uneven" && loops_over_tasks);
}

bool takes_tile(const Launch& launch) {
    return built_in_of(launch) != nullptr && launch.variant.starts_with("tiled");
}

} // namespace smscope
