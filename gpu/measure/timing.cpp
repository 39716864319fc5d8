#include "gpu/measure/timing.h"

#include "core/base/math.h"

namespace smscope {

void time_alone(Rig& rig, LaunchIndex launch, const RunOptions& options, Measurements& measurements,
                const Progress& progress) {
    std::vector<Probing> variants{Probing::without_probe};
    if (options.keep_blocks) {
        variants.insert(variants.begin(), Probing::with_probe);
    }
    const int rounds = 1 + options.timing_repeats;
    for (int round = 0; round < rounds; ++round) {
        progress.step(static_cast<double>(round) / rounds, "Timing");
        for (const Probing probing : variants) {
            rig.run_alone(launch, round == 0 ? Pass::warm_up : Pass::timing, probing);
        }
    }

    // The timed kernels are the last that ran.
    const std::vector<KernelActivity> activity = rig.take_activity();
    const size_t timed = variants.size() * static_cast<size_t>(options.timing_repeats);
    if (activity.size() < timed) {
        return;
    }
    std::vector<Ticks> probed_ns;
    for (size_t i = 0; i < timed; ++i) {
        const Ticks duration_ns = activity[activity.size() - timed + i].duration_ns;
        if (variants[i % variants.size()] == Probing::with_probe) {
            probed_ns.push_back(duration_ns);
        } else {
            measurements.unprobed_samples_ns.push_back(duration_ns);
        }
    }
    measurements.unprobed_ns = static_cast<Ticks>(median(measurements.unprobed_samples_ns));
    if (!probed_ns.empty()) {
        measurements.probed_ns = static_cast<Ticks>(median(probed_ns));
    }
}

} // namespace smscope
