#include "gpu/record/recorded_gpus.h"

#include "core/device/catalogue.h"

#include <algorithm>
#include <cmath>

namespace smscope {

GpuToHost::GpuToHost(std::span<const spool::Clock> readings) {
    if (readings.empty()) {
        return;
    }
    origin_ = readings.front();
    const auto elapsed = [&](const spool::Clock& clock) { return double(clock.gpu_ns - origin_.gpu_ns); };
    const auto gained = [&](const spool::Clock& clock) {
        return double(clock.host_ns - origin_.host_ns) - elapsed(clock);
    };
    const auto count = double(readings.size());
    double mean_elapsed = 0;
    double mean_gained = 0;
    for (const spool::Clock& clock : readings) {
        mean_elapsed += elapsed(clock) / count;
        mean_gained += gained(clock) / count;
    }
    double spread = 0;
    double covariance = 0;
    for (const spool::Clock& clock : readings) {
        spread += std::pow(elapsed(clock) - mean_elapsed, 2);
        covariance += (elapsed(clock) - mean_elapsed) * (gained(clock) - mean_gained);
    }
    // Readings a few microseconds off say nothing of the drift unless they are far apart.
    constexpr double least_deviation_ns = 50e6;
    drift_ = std::sqrt(spread / count) > least_deviation_ns ? covariance / spread : 0;
    offset_ = mean_gained - drift_ * mean_elapsed;
}

std::int64_t GpuToHost::offset_at(std::int64_t gpu_ns) const {
    return origin_.host_ns - origin_.gpu_ns +
           std::llround(offset_ + drift_ * double(gpu_ns - origin_.gpu_ns));
}

RecordedGpus::RecordedGpus(const std::vector<ProcessLog>& logs) {
    std::vector<std::vector<spool::Clock>> readings;
    for (const ProcessLog& log : logs) {
        for (const auto& [ordinal, gpu] : log.gpus) {
            if (std::ranges::find(uuids_, gpu.uuid) == uuids_.end()) {
                uuids_.push_back(gpu.uuid);
                devices_.push_back(describe_device(gpu.name, gpu.architecture.data(), gpu.sm_count));
                devices_.back().gpu_index = ordinal;
            }
        }
        readings.resize(uuids_.size());
        for (const spool::Clock& clock : log.clocks) {
            if (const auto index = index_of(log, clock.gpu)) {
                readings[*index].push_back(clock);
            }
        }
    }
    if (devices_.empty() && !logs.empty()) {
        devices_.push_back(describe_device("Unknown GPU", "", 0));
        readings.emplace_back();
    }
    for (const auto& of_one_gpu : readings) {
        clocks_.emplace_back(of_one_gpu);
    }
}

std::optional<int> RecordedGpus::index_of(const ProcessLog& log, std::int32_t ordinal) const {
    const auto gpu = log.gpus.find(ordinal);
    if (gpu == log.gpus.end()) {
        return std::nullopt;
    }
    return static_cast<int>(std::ranges::find(uuids_, gpu->second.uuid) - uuids_.begin());
}

void RecordedGpus::move_to_host_time(LaunchTrace& launch) const {
    // One offset for the whole launch keeps its durations exact.
    shift_launch(launch, clocks_[launch.device].offset_at(launch.time.start));
}

} // namespace smscope
