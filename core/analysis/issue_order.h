#pragma once

#include "core/trace/trace.h"

#include <span>

namespace smscope {

/// One process's launches in the order in which it issued them. The GPU lags behind the host, so this tells
/// which launches belong to a range of the host, and when the GPU worked on them.
class IssueOrder {
public:
    /// Places in launches(), from `first` up to `end`.
    struct Part {
        size_t first = 0;
        size_t end = 0;

        [[nodiscard]] size_t size() const { return end - first; }
        auto operator<=>(const Part&) const = default;
    };

    /// With a device, only the launches on it.
    IssueOrder(const Trace& trace, int process, std::optional<int> device);

    [[nodiscard]] std::span<const LaunchIndex> launches() const { return launches_; }
    [[nodiscard]] Ticks issued_at(size_t place) const { return issued_[place]; }
    [[nodiscard]] Part issued_in(TimeRange host) const;

    /// From when the GPU had done all earlier work until it had done this. The part must not be empty.
    [[nodiscard]] TimeRange gpu_time_of(Part part) const;
    /// The same for what a range of the host issued, but starting and ending no sooner than that range. So
    /// ranges that follow each other on the host also do so on the GPU.
    [[nodiscard]] TimeRange gpu_time_of(TimeRange host) const;

private:
    const Trace& trace_;
    std::vector<LaunchIndex> launches_;
    std::vector<Ticks> issued_;
    std::vector<Ticks> latest_end_; ///< Of the launches up to each place.
};

} // namespace smscope
