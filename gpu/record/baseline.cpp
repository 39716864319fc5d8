#include "gpu/record/baseline.h"

#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "gpu/record/spool/hook_cost.h"

#include <fmt/core.h>

#include <algorithm>

namespace smscope {
namespace {

using KernelAndShape = std::tuple<std::string, std::int64_t, std::int64_t>;

std::optional<KernelAndShape> kernel_and_shape(const LaunchTrace& launch) {
    if (launch.detail == BlockDetail::unrecorded || !launch.grid || !launch.shape) {
        return std::nullopt;
    }
    return KernelAndShape{full_name_of(launch), launch.grid->count(), launch.shape->threads.count()};
}

struct KernelTimes {
    std::vector<Ticks> durations;
    std::optional<int> smem_config;
};

std::map<KernelAndShape, KernelTimes> times_by_kernel(const Trace& trace) {
    std::map<KernelAndShape, KernelTimes> kernels;
    for (const LaunchTrace& launch : trace.launches) {
        if (const auto key = kernel_and_shape(launch)) {
            kernels[*key].durations.push_back(launch.time.length());
            kernels[*key].smem_config = launch.shape->smem_config;
        }
    }
    for (auto& [key, times] : kernels) {
        std::ranges::sort(times.durations);
    }
    return kernels;
}

Ticks median_of(const KernelTimes& times) {
    return times.durations[(times.durations.size() - 1) / 2];
}

} // namespace

void flag_if_distorted(LaunchTrace& launch) {
    if (launch.grid && launch.shape &&
        spool::exit_hook_distorts(spool::warps_in(launch.grid->count(), launch.shape->threads.count()),
                                  launch.time.length())) {
        launch.measurements.edit().distorted = true;
        launch.notes.push_back({NoteCode::probably_distorted});
    }
}

void apply_baseline(Trace& recorded, const Trace& baseline) {
    constexpr double tolerated_ratio = 1.25;
    // The two runs time a launch by different means, which agree no better than this.
    constexpr Ticks tolerated_ns = 2'000;

    const auto probed = times_by_kernel(recorded);
    const auto unprobed = times_by_kernel(baseline);
    std::int64_t unmatched = 0;
    for (LaunchTrace& launch : recorded.launches) {
        const auto key = kernel_and_shape(launch);
        const auto found = key ? unprobed.find(*key) : unprobed.end();
        if (found == unprobed.end()) {
            ++unmatched;
            continue;
        }
        Measurements& measured = launch.measurements.edit();
        const Ticks usual = median_of(found->second);
        measured.unprobed_ns = usual;
        measured.probed_ns = median_of(probed.at(*key));
        launch.shape->smem_config = found->second.smem_config;

        // `auto` may have hooked a kernel's first launches more heavily than the rest.
        const Ticks took = measured.distorted ? launch.time.length() : *measured.probed_ns;
        const double ratio = double(took) / double(std::max<Ticks>(usual, 1));
        std::erase(launch.notes, Note{NoteCode::probably_distorted});
        measured.distorted = ratio > tolerated_ratio && took - usual > tolerated_ns;
        if (measured.distorted) {
            launch.notes.push_back({NoteCode::distorted, {ratio, usual}});
        }
    }
    if (unmatched > 0) {
        recorded.notes.push_back({NoteCode::baseline_unmatched, {unmatched}});
    }
}

} // namespace smscope
