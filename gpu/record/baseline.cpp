#include "gpu/record/baseline.h"

#include "core/base/math.h"
#include "core/base/note_codes.h"

#include <algorithm>
#include <cmath>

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
    Ticks median_ns = 0;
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
        times.median_ns = std::llround(median(times.durations, Middle::lower));
    }
    return kernels;
}

} // namespace

bool counts_as_distorted(Ticks recorded_ns, Ticks untraced_ns) {
    constexpr double tolerated_ratio = 1.25;
    // Two ways to time a launch agree no better than this.
    constexpr Ticks tolerated_ns = 2'000;
    return double(recorded_ns) > tolerated_ratio * double(untraced_ns) &&
           recorded_ns - untraced_ns > tolerated_ns;
}

void apply_baseline(Trace& recorded, const Trace& baseline) {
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
        const Ticks usual = found->second.median_ns;
        measured.unprobed_ns = usual;
        measured.probed_ns = probed.at(*key).median_ns;
        launch.shape->smem_config = found->second.smem_config;

        const Ticks took = *measured.probed_ns;
        const double ratio = double(took) / double(std::max<Ticks>(usual, 1));
        std::erase_if(launch.notes, [](const Note& note) {
            return note.code == NoteCode::probably_distorted || note.code == NoteCode::stubs_may_distort;
        });
        measured.distorted = counts_as_distorted(took, usual);
        if (measured.distorted) {
            launch.notes.push_back({NoteCode::distorted, {ratio, usual}});
        }
    }
    if (unmatched > 0) {
        recorded.notes.push_back({NoteCode::baseline_unmatched, {unmatched}});
    }
}

} // namespace smscope
