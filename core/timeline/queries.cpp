#include "core/timeline/queries.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace smscope {
namespace {

const Block& block_with_id(const Timeline& timeline, BlockId id) {
    return timeline.block(timeline.ref_of(id));
}

/// The position of the slot's first block that starts at or after `time`.
size_t first_starting_from(const Timeline& timeline, const Slot& slot, Ticks time) {
    const auto found = std::ranges::partition_point(
        slot, [&](BlockId id) { return block_with_id(timeline, id).start < time; });
    return static_cast<size_t>(found - slot.begin());
}

/// Calls visit(launch, from, to), in columns, for the device's launches in view.
template <typename Visit>
void for_launches_in(const Timeline& timeline, size_t device, const Columns& columns, Visit visit) {
    const std::vector<LaunchSummary>& launches = timeline.launches();
    for (size_t i = 0; i < launches.size(); ++i) {
        const double from = columns.column_at(launches[i].time.start);
        const double to = columns.column_at(launches[i].time.end);
        if (to > 0 && from < columns.count && static_cast<size_t>(launches[i].device) == device) {
            visit(i, from, to);
        }
    }
}

} // namespace

Place place_of(const Timeline& timeline, BlockRef ref) {
    const Block& block = timeline.block(ref);
    const std::vector<Row>& rows = timeline.rows();
    const auto row =
        std::ranges::lower_bound(rows, std::pair<int, int>(timeline.launches()[ref.launch].device, block.sm),
                                 {}, [](const Row& r) { return std::pair(r.device, r.sm); });
    const auto row_index = static_cast<size_t>(row - rows.begin());
    for (size_t s = 0; s < row->slots.size(); ++s) {
        const Slot& slot = row->slots[s];
        for (size_t i = first_starting_from(timeline, slot, block.start);
             i < slot.size() && block_with_id(timeline, slot[i]).start == block.start; ++i) {
            if (slot[i] == timeline.id_of(ref)) {
                return {row_index, s, i};
            }
        }
    }
    return {row_index, 0, 0};
}

std::optional<BlockRef> block_near(const Timeline& timeline, const Slot& slot, double time,
                                   double tolerance) {
    const size_t after = first_starting_from(timeline, slot, static_cast<Ticks>(std::floor(time)) + 1);
    std::optional<BlockRef> nearest;
    for (size_t i = after == 0 ? 0 : after - 1; i <= after && i < slot.size(); ++i) {
        const Block& block = block_with_id(timeline, slot[i]);
        const double distance =
            std::max(static_cast<double>(block.start) - time, time - static_cast<double>(block.end));
        if (distance <= tolerance) {
            tolerance = distance;
            nearest = timeline.ref_of(slot[i]);
        }
    }
    return nearest;
}

std::optional<BlockRef> next_on_sm(const Timeline& timeline, BlockRef ref, int direction) {
    const Place place = place_of(timeline, ref);
    const Ticks start = timeline.block(ref).start;
    const Row& row = timeline.rows()[place.row];
    // Blocks that start together go by slot.
    std::optional<std::pair<Ticks, std::int64_t>> best;
    std::optional<BlockRef> next;
    for (size_t s = 0; s < row.slots.size(); ++s) {
        const Slot& slot = row.slots[s];
        const size_t from = s == place.slot
                                ? place.position + (direction > 0 ? 1 : 0)
                                : first_starting_from(timeline, slot, s < place.slot ? start + 1 : start);
        if (direction > 0 ? from == slot.size() : from == 0) {
            continue;
        }
        const BlockId id = slot[direction > 0 ? from : from - 1];
        const std::pair key(direction * block_with_id(timeline, id).start,
                            direction * static_cast<std::int64_t>(s));
        if (!best || key < *best) {
            best = key;
            next = timeline.ref_of(id);
        }
    }
    return next;
}

std::optional<BlockRef> find_block(const Timeline& timeline, size_t launch, std::int64_t index) {
    const std::span<const Block> blocks = timeline.blocks(launch);
    if (index >= 0 && index < std::ssize(blocks) && blocks[index].index == index) {
        return BlockRef{launch, static_cast<size_t>(index)};
    }
    const auto found = std::ranges::find_if(blocks, [&](const Block& block) { return block.index == index; });
    if (found == blocks.end()) {
        return std::nullopt;
    }
    return BlockRef{launch, static_cast<size_t>(found - blocks.begin())};
}

std::int64_t wave_of(const LaunchSummary& launch, const Block& block) {
    if (block.start < launch.first_end) {
        return 0;
    }
    return std::max<std::int64_t>(1, launch.profile.started_before(block.start) / launch.wave_size);
}

double sm_count_of(const Timeline& timeline, size_t device) {
    return std::max({1, timeline.trace().devices[device].sm_count,
                     static_cast<int>(timeline.devices()[device].row_count)});
}

std::vector<std::vector<float>> occupancy_layers(const Timeline& timeline, size_t device,
                                                 const Columns& columns, size_t layers,
                                                 const std::function<size_t(size_t)>& layer_of) {
    std::vector<std::vector<float>> result(layers, std::vector<float>(columns.count));
    const double sms = sm_count_of(timeline, device);
    for_launches_in(timeline, device, columns, [&](size_t i, double from, double to) {
        const LaunchSummary& launch = timeline.launches()[i];
        std::vector<float>& sums = result[layer_of(i)];
        const bool in_one_column = from >= 0 && to <= std::floor(from) + 1;
        if (!in_one_column && !timeline.blocks(i).empty()) {
            launch.profile.accumulate(columns, launch.weight / sms, sums);
            return;
        }
        const double level = launch.mean_resident * launch.weight / sms;
        for (int c = static_cast<int>(std::max(from, 0.0)); c < columns.count && c < to; ++c) {
            sums[c] += static_cast<float>(level * (std::min<double>(to, c + 1) - std::max<double>(from, c)));
        }
    });
    return result;
}

std::vector<float> occupancy_ceiling(const Timeline& timeline, size_t device, const Columns& columns) {
    std::vector<float> ceiling(columns.count);
    for_launches_in(timeline, device, columns, [&](size_t i, double from, double to) {
        const LaunchSummary& launch = timeline.launches()[i];
        const auto level = static_cast<float>(launch.blocks_per_sm * launch.weight);
        for (int c = static_cast<int>(std::max(from, 0.0)); c < columns.count && c < to; ++c) {
            ceiling[c] = std::max(ceiling[c], level);
        }
    });
    return ceiling;
}

RangeStats range_stats(const Timeline& timeline, TimeRange range) {
    RangeStats stats;
    if (range.length() <= 0) {
        return stats;
    }
    const auto start = static_cast<double>(range.start);
    const auto length = static_cast<double>(range.length());
    double block_time = 0;
    double held = 0;
    for (size_t i = 0; i < timeline.launches().size(); ++i) {
        const LaunchSummary& launch = timeline.launches()[i];
        const Ticks overlap = std::min(range.end, launch.time.end) - std::max(range.start, launch.time.start);
        if (overlap < 0) {
            continue;
        }
        // A launch that only touches the range may still have a block of no length on that edge.
        const LaunchProfile& profile = launch.profile;
        stats.blocks_started += profile.started_before(range.end) - profile.started_before(range.start);
        stats.blocks_ended += profile.ended_before(range.end + 1) - profile.ended_before(range.start + 1);
        if (overlap == 0) {
            continue;
        }
        ++stats.launches;
        stats.estimated = stats.estimated || timeline.trace().launches[i].blocks.empty();
        const double time = timeline.blocks(i).empty() ? launch.mean_resident * static_cast<double>(overlap)
                                                       : profile.block_time_before(start + length) -
                                                             profile.block_time_before(start);
        block_time += time;
        held += time * launch.weight;
    }

    double sms = 0;
    double capacity = 0;
    bool capacity_known = true;
    for (size_t d = 0; d < timeline.devices().size(); ++d) {
        const DeviceSummary& device = timeline.devices()[d];
        sms += sm_count_of(timeline, d);
        capacity += sm_count_of(timeline, d) * device.capacity;
        capacity_known = capacity_known && device.capacity_known;
    }
    if (sms > 0) {
        stats.blocks_per_sm = block_time / length / sms;
        stats.occupancy = capacity_known ? std::optional(held / length / capacity) : std::nullopt;
    }
    for (const Row& row : timeline.rows()) {
        stats.sms_used += std::ranges::any_of(row.slots, [&](const Slot& slot) {
            const size_t after = first_starting_from(timeline, slot, range.end);
            return after > 0 && block_with_id(timeline, slot[after - 1]).end > range.start;
        });
    }
    return stats;
}

} // namespace smscope
