#include "core/timeline/timeline.h"

#include "core/base/math.h"
#include "core/trace/launch_stats.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace smscope {
namespace {

struct Weight {
    int block = 1;
    int capacity = 0;
};

Weight weight_of(const Occupancy& theory, const Architecture& arch, Metric metric, int unit) {
    switch (metric) {
    case Metric::warps:
        return {theory.warps_per_block, theory.max_warps};
    case Metric::registers: {
        const ResourceUse& use = theory.use(Resource::registers);
        return {ceil_div(use.granted, unit), use.pool / unit};
    }
    case Metric::shared_memory:
        return {ceil_div(theory.use(Resource::shared_memory).granted, unit), arch.max_smem() / unit};
    case Metric::blocks:
        break;
    }
    return {1, arch.max_blocks};
}

} // namespace

Timeline::Timeline(std::shared_ptr<const Trace> trace, Metric metric, const Progress& progress,
                   Layouts layouts)
    : trace_(std::move(trace)), layouts_(std::move(layouts)), metric_(metric), time_(time_of(*trace_)),
      source_(source_of(*trace_)), devices_(trace_->devices.size()), tracks_(tracks_of(*trace_)) {
    for (const Span& span : trace_->spans) {
        if (span.kind == Span::Kind::copy) {
            time_ = {std::min(time_.start, span.time.start), std::max(time_.end, span.time.end)};
        }
    }
    time_.end = std::max(time_.end, time_.start + 1);
    summarize_launches(progress);
    rank_kernels();
    weigh_launches();
    make_rows();
    fill_rows(progress);
    summarize_devices();
}

int Timeline::metric_unit() const {
    // The finest units that any architecture grants, which keeps levels within a StepSeries' range.
    return metric_ == Metric::registers ? 64 : metric_ == Metric::shared_memory ? 128 : 1;
}

size_t Timeline::launch_of(BlockId id) const {
    return static_cast<size_t>(std::ranges::upper_bound(first_ids_, id) - first_ids_.begin()) - 1;
}

void Timeline::summarize_launches(const Progress& progress) {
    const size_t count = trace_->launches.size();
    std::unordered_map<std::string_view, int> kernel_numbers;
    std::map<std::tuple<int, int, std::int64_t>, int> stream_numbers;
    launches_.resize(count);
    blocks_.resize(count);
    first_ids_.assign(1, 0);
    for (size_t i = 0; i < count; ++i) {
        const LaunchTrace& launch = trace_->launches[i];
        if (launch.device < 0 || static_cast<size_t>(launch.device) >= devices_.size()) {
            fail(ErrorKind::bad_input, "Launch '{}' ran on device {}, which the trace does not describe.",
                 launch.name, launch.device);
        }
        const auto layout = layouts_.find(i);
        const std::span<const Block> blocks = blocks_[i] =
            layout == layouts_.end() ? launch.blocks : *layout->second;
        if (blocks.size() > UINT32_MAX - first_ids_.back()) {
            fail(ErrorKind::bad_input, "A timeline holds at most {} blocks: record fewer launches.",
                 UINT32_MAX);
        }
        first_ids_.push_back(first_ids_.back() + static_cast<BlockId>(blocks.size()));

        LaunchSummary& summary = launches_[i];
        summary.time = launch.time;
        summary.device = launch.device;
        const auto [kernel, new_kernel] =
            kernel_numbers.try_emplace(launch.name, static_cast<int>(kernels_.size()));
        summary.kernel = kernel->second;
        if (new_kernel) {
            kernels_.push_back(i);
        }
        const auto [stream, new_stream] = stream_numbers.try_emplace(
            {launch.device, launch.process, launch.stream}, static_cast<int>(streams_.size()));
        summary.stream = stream->second;
        if (new_stream) {
            streams_.push_back(i);
        }
        if (blocks.empty()) {
            continue;
        }

        progress.check();
        summary.first_end = summary.shortest = INT64_MAX;
        double block_time = 0;
        for (const Block& block : blocks) {
            const Ticks duration = std::max<Ticks>(block.end - block.start, 0);
            summary.time = {std::min(summary.time.start, block.start), std::max(summary.time.end, block.end)};
            summary.first_end = std::min(summary.first_end, block.end);
            summary.last_start = std::max(summary.last_start, block.start);
            summary.shortest = std::min(summary.shortest, duration);
            summary.longest = std::max(summary.longest, duration);
            block_time += static_cast<double>(duration);
        }
        summary.mean_duration = block_time / static_cast<double>(blocks.size());
        summary.mean_resident = block_time / static_cast<double>(std::max<Ticks>(summary.time.length(), 1));
        summary.profile = LaunchProfile(blocks);
    }
}

void Timeline::rank_kernels() {
    if (kernels_.size() <= few_kernels) {
        return;
    }
    std::vector<Ticks> totals(kernels_.size());
    for (const LaunchSummary& launch : launches_) {
        totals[launch.kernel] += launch.time.length();
    }
    std::ranges::stable_sort(kernels_, std::greater(),
                             [&](size_t first) { return totals[launches_[first].kernel]; });
    std::vector<int> ranks(kernels_.size());
    for (size_t rank = 0; rank < kernels_.size(); ++rank) {
        ranks[launches_[kernels_[rank]].kernel] = static_cast<int>(rank);
    }
    for (LaunchSummary& launch : launches_) {
        launch.kernel = ranks[launch.kernel];
    }
}

void Timeline::weigh_launches() {
    const bool waves = records_are_warps(*trace_);
    std::vector<std::optional<Occupancy>> theories(launches_.size());
    for (size_t i = 0; i < launches_.size(); ++i) {
        const LaunchTrace& launch = trace_->launches[i];
        theories[i] = theory_of(*trace_, launch);
        if (!theories[i] && !blocks_[i].empty()) {
            metric_ = Metric::blocks;
            knows_shapes_ = false;
        }
    }
    if (waves) {
        metric_ = Metric::warps;
        knows_shapes_ = false;
    }
    for (size_t i = 0; i < launches_.size(); ++i) {
        const LaunchTrace& launch = trace_->launches[i];
        const Device& device = trace_->devices[launch.device];
        LaunchSummary& summary = launches_[i];
        Weight weight{1, waves ? device.arch.max_warps : 0};
        if (const auto& theory = theories[i]) {
            summary.blocks_per_sm = waves ? theory->warps_per_sm() : theory->blocks_per_sm;
            if (!waves) {
                weight = weight_of(*theory, device.arch, metric_, metric_unit());
            }
        }
        summary.weight = weight.block;
        DeviceSummary& totals = devices_[launch.device];
        totals.ceiling = std::max(totals.ceiling, summary.blocks_per_sm * summary.weight);
        if (weight.capacity > 0) {
            totals.capacity = std::max(totals.capacity, weight.capacity);
            totals.capacity_known = true;
        }

        const std::int64_t full_wave = std::int64_t{summary.blocks_per_sm} * device.sm_count;
        summary.wave_size = std::max<std::int64_t>(
            1, full_wave > 0 ? full_wave : summary.profile.started_before(summary.first_end));
        if (blocks_[i].empty() && launch.detail == BlockDetail::on_demand && launch.grid && full_wave > 0) {
            // Blocks of equal length, as estimate_layout() assumes.
            const std::int64_t grid = launch.grid->count();
            const std::int64_t wave_count = (grid - 1) / full_wave + 1;
            summary.mean_resident = static_cast<double>(grid) / static_cast<double>(wave_count);
            summary.slots =
                static_cast<int>(ceil_div<std::int64_t>(std::min(grid, full_wave), device.sm_count));
        }
    }
}

void Timeline::summarize_devices() {
    for (const Row& row : rows_) {
        DeviceSummary& device = devices_[row.device];
        device.peak = std::max(device.peak, row.residency.peak());
        device.peak_slots = std::max(device.peak_slots, static_cast<int>(row.slots.size()));
    }
    std::vector<std::vector<std::uint32_t>> unplaced(devices_.size());
    for (std::uint32_t i = 0; i < launches_.size(); ++i) {
        if (blocks_[i].empty()) {
            unplaced[launches_[i].device].push_back(i);
        }
    }
    for (size_t d = 0; d < devices_.size(); ++d) {
        DeviceSummary& device = devices_[d];
        if (!device.capacity_known) {
            device.capacity = std::max(device.peak, 1);
        }
        std::ranges::stable_sort(unplaced[d], {}, [&](std::uint32_t i) { return launches_[i].time.start; });
        Ticks covered = INT64_MIN;
        for (const std::uint32_t i : unplaced[d]) {
            const TimeRange time = launches_[i].time;
            device.peak = std::max(device.peak, launches_[i].slots * launches_[i].weight);
            device.peak_slots = std::max(device.peak_slots, launches_[i].slots);
            if (const Ticks start = std::max(time.start, covered); start < time.end) {
                device.unplaced.append(start, 1, i);
                device.unplaced.append(time.end, 0, i);
                covered = time.end;
            }
        }
        device.unplaced.finish();
    }
}

TimelinePtr make_timeline(Trace trace, Metric metric, const Progress& progress) {
    return std::make_shared<const Timeline>(std::make_shared<const Trace>(std::move(trace)), metric,
                                            progress);
}

} // namespace smscope
