#pragma once

#include "core/trace/trace.h"
#include "gpu/record/process_log.h"

#include <span>

namespace smscope {

/// Converts one GPU's timer to the host's clock, with the drift between them.
class GpuToHost {
public:
    explicit GpuToHost(std::span<const spool::Clock> readings);
    /// What to add to a time near `gpu_ns`.
    [[nodiscard]] std::int64_t offset_at(std::int64_t gpu_ns) const;

private:
    spool::Clock origin_;
    double offset_ = 0;
    double drift_ = 0;
};

/// The GPUs of a recording. Processes may number the same one differently, so they are told apart by UUID.
class RecordedGpus {
public:
    explicit RecordedGpus(const std::vector<ProcessLog>& logs);

    [[nodiscard]] const std::vector<Device>& devices() const { return devices_; }
    [[nodiscard]] std::optional<int> index_of(const ProcessLog& log, std::int32_t ordinal) const;
    /// What to add to a time near `gpu_ns` on that device.
    [[nodiscard]] std::int64_t offset_to_host(int device, std::int64_t gpu_ns) const {
        return clocks_[device].offset_at(gpu_ns);
    }
    void move_to_host_time(LaunchTrace& launch) const;

private:
    std::vector<Device> devices_;
    std::vector<std::array<char, 16>> uuids_;
    std::vector<GpuToHost> clocks_;
};

} // namespace smscope
