#include "core/timeline/inside_index.h"

#include "core/base/error.h"
#include "core/trace/turns.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace smscope {

/// Deals one warp's ranges out to lanes: each goes to the first lane of its kind that is free by its start.
class InsideIndex::LaneBuilder {
public:
    explicit LaneBuilder(InsideIndex& index) : index_(index) {}

    void add_warp(std::span<const WarpRange> ranges) {
        depths_ = {};
        for (const WarpRange& range : ranges) {
            if (Draft* draft = free_lane_for(range)) {
                draft->positions.push_back(static_cast<std::uint32_t>(&range - index_.inside_.ranges.data()));
                draft->end = std::max(range.start, range.end);
                draft->total += static_cast<double>(draft->end - range.start);
            }
        }
        for (size_t kind = 0; kind < kinds; ++kind) {
            for (size_t depth = 0; depth < depths_[kind]; ++depth) {
                keep(drafts_[kind][depth], ranges.front().warp, static_cast<RangeLane::Kind>(kind));
            }
        }
    }

private:
    static constexpr size_t kinds = 4;

    struct Draft {
        std::vector<std::uint32_t> positions;
        Ticks end = 0;
        double total = 0;
    };

    [[nodiscard]] RangeLane::Kind kind_of(const WarpRange& range) const {
        switch (index_.inside_.labels[range.label].kind) {
        case RangeLabel::Kind::turn:
            return RangeLane::Kind::turns;
        case RangeLabel::Kind::dependency_wait:
            return RangeLane::Kind::waits;
        case RangeLabel::Kind::phase:
            break;
        }
        return range.end > range.start ? RangeLane::Kind::phases : RangeLane::Kind::marks;
    }

    Draft* free_lane_for(const WarpRange& range) {
        const auto kind = static_cast<size_t>(kind_of(range));
        size_t& depths = depths_[kind];
        for (size_t depth = 0; depth < depths; ++depth) {
            if (drafts_[kind][depth].end <= range.start) {
                return &drafts_[kind][depth];
            }
        }
        return depths < max_depth ? &drafts_[kind][depths++] : nullptr;
    }

    void keep(Draft& draft, std::uint16_t warp, RangeLane::Kind kind) {
        const auto count = static_cast<std::uint32_t>(draft.positions.size());
        index_.lanes_.push_back({.first = static_cast<std::uint32_t>(index_.positions_.size()),
                                 .count = count,
                                 .mean_length = static_cast<float>(draft.total / count),
                                 .warp = warp,
                                 .kind = kind});
        index_.positions_.insert(index_.positions_.end(), draft.positions.begin(), draft.positions.end());
        draft.positions.clear();
        draft.total = 0;
    }

    InsideIndex& index_;
    std::array<std::array<Draft, max_depth>, kinds> drafts_;
    std::array<size_t, kinds> depths_{}; ///< How many of each kind's drafts are in use.
};

InsideIndex::InsideIndex(const Inside& inside, std::span<const Block> blocks,
                         std::vector<size_t> label_numbers)
    : inside_(inside), label_numbers_(std::move(label_numbers)) {
    if (inside.ranges.size() >= no_lane) {
        fail(ErrorKind::bad_input, "A timeline holds at most {} turns and phases of a launch.", no_lane - 1);
    }
    positions_.reserve(inside.ranges.size());
    LaneBuilder builder(*this);
    for_each_run(inside.ranges, &WarpRange::block, [&](std::span<const WarpRange> of_block) {
        Entry entry{.block = of_block.front().block, .first_lane = static_cast<std::uint32_t>(lanes_.size())};
        for_each_run(of_block, &WarpRange::warp, [&](auto of_warp) { builder.add_warp(of_warp); });
        choose_leading_lanes(entry, of_block);
        entries_.push_back(entry);
    });
    summarize_leading_lanes();
    sketch_blocks(blocks);
    summarize_warps(blocks);
}

void InsideIndex::choose_leading_lanes(Entry& entry, std::span<const WarpRange> of_block) const {
    const auto lanes = std::span(lanes_).subspan(entry.first_lane);
    const bool has_turns = std::ranges::count(lanes, RangeLane::Kind::turns, &RangeLane::kind) > 0;
    const int leading_warp = has_turns ? leading_warp_ranges(inside_, of_block).front().warp : -1;

    std::tuple<bool, size_t, Ticks> best_phases{false, 0, INT64_MIN};
    double longest_wait = 0;
    for (size_t first = 0, last = 0; first < lanes.size(); first = last) {
        const RangeLane& outermost = lanes[first];
        size_t count = 0;
        while (last < lanes.size() && lanes[last].warp == outermost.warp &&
               lanes[last].kind == outermost.kind) {
            count += lanes[last++].count;
        }
        const auto number = static_cast<std::uint32_t>(entry.first_lane + first);
        const std::tuple phases(outermost.warp == WarpRange::whole_block, count,
                                range({&outermost, outermost.count - 1}).end);
        const double waited = static_cast<double>(outermost.mean_length) * outermost.count;
        if (outermost.kind == RangeLane::Kind::turns && outermost.warp == leading_warp) {
            entry.turns = number;
        } else if (outermost.kind == RangeLane::Kind::phases && phases > best_phases) {
            entry.phases = number;
            best_phases = phases;
        } else if (outermost.kind == RangeLane::Kind::waits && waited > longest_wait) {
            entry.waits = number;
            longest_wait = waited;
        }
    }
}

void InsideIndex::summarize_leading_lanes() {
    const auto mean_length = [&](std::uint32_t Entry::* which) {
        double total = 0;
        double count = 0;
        for (const Entry& entry : entries_) {
            if (entry.*which != no_lane) {
                const RangeLane& lane = lanes_[entry.*which];
                total += static_cast<double>(lane.mean_length) * lane.count;
                count += lane.count;
            }
        }
        return count > 0 ? total / count : 0;
    };
    mean_turn_ = mean_length(&Entry::turns);
    mean_phase_ = mean_length(&Entry::phases);

    std::vector<TimeRange> waits;
    for (const Entry& entry : entries_) {
        if (entry.waits != no_lane) {
            for (const std::uint32_t at : positions(lanes_[entry.waits])) {
                waits.push_back({inside_.ranges[at].start, inside_.ranges[at].end});
            }
        }
    }
    has_waits_ = !waits.empty();
    waiting_blocks_ = LaunchProfile(std::span<const TimeRange>(waits));
}

void InsideIndex::sketch_blocks(std::span<const Block> blocks) {
    constexpr size_t least_blocks = 2000;
    const bool is_worthwhile =
        mean_phase_ > 0 && entries_.size() >= std::max(least_blocks, blocks.size() / 2);
    if (!is_worthwhile || inside_.labels.size() > BlockSketch::no_label) {
        return;
    }
    sketches_.reserve(blocks.size());
    for (const Block& block : blocks) {
        auto& cells = sketches_.emplace_back().cells;
        cells.fill(BlockSketch::no_label);
        const double cells_a_tick =
            BlockSketch::cell_count / std::max(static_cast<double>(block.end - block.start), 1.0);
        const auto first_cell_from = [&](Ticks time) {
            const double cell = std::ceil(static_cast<double>(time - block.start) * cells_a_tick - 0.5);
            return cells.begin() + static_cast<int>(std::clamp<double>(cell, 0, BlockSketch::cell_count));
        };
        const BlockLanes lanes = lanes_of(block.index);
        for (const auto layer : {lanes.splitting(/*prefers_phases=*/true), lanes.waits}) {
            for (const RangeLane& lane : layer) {
                for (const std::uint32_t at : positions(lane)) {
                    const WarpRange& each = inside_.ranges[at];
                    std::fill(first_cell_from(each.start), first_cell_from(std::max(each.start, each.end)),
                              static_cast<std::uint8_t>(each.label));
                }
            }
        }
    }
}

void InsideIndex::summarize_warps(std::span<const Block> blocks) {
    Ticks last_end = INT64_MIN;
    std::vector<TimeRange> without_warps;
    for (size_t i = 0; i < blocks.size(); ++i) {
        const Block& block = blocks[i];
        if (block.end > last_end && knows_inside_of(block.index)) {
            last_end = block.end;
            last_block_ = i;
        }
        if (!inside_.warps.empty() &&
            !std::ranges::binary_search(inside_.warps, block.index, {}, &Warp::block)) {
            without_warps.push_back({block.start, block.end});
        }
    }
    warps_ = LaunchProfile(std::span(inside_.warps));
    blocks_without_warps_ = LaunchProfile(std::span<const TimeRange>(without_warps));
}

bool InsideIndex::knows_inside_of(std::uint32_t block) const {
    return !lanes_of(block).all.empty() || std::ranges::binary_search(inside_.warps, block, {}, &Warp::block);
}

BlockLanes InsideIndex::lanes_of(std::uint32_t block) const {
    const bool is_in_its_place = block < entries_.size() && entries_[block].block == block;
    const auto entry = is_in_its_place ? entries_.begin() + block
                                       : std::ranges::lower_bound(entries_, block, {}, &Entry::block);
    if (entry == entries_.end() || entry->block != block) {
        return {};
    }
    const std::span<const RangeLane> lanes = lanes_;
    const size_t end = entry + 1 == entries_.end() ? lanes.size() : entry[1].first_lane;
    const auto with_inner_lanes = [&](std::uint32_t first) -> std::span<const RangeLane> {
        if (first == no_lane) {
            return {};
        }
        size_t last = first;
        while (last < end && lanes[last].warp == lanes[first].warp && lanes[last].kind == lanes[first].kind) {
            ++last;
        }
        return lanes.subspan(first, last - first);
    };
    return {.all = lanes.subspan(entry->first_lane, end - entry->first_lane),
            .turns = with_inner_lanes(entry->turns),
            .phases = with_inner_lanes(entry->phases),
            .waits = with_inner_lanes(entry->waits).first(entry->waits == no_lane ? 0 : 1)};
}

std::optional<LanePlace> InsideIndex::locate(size_t position) const {
    const WarpRange& wanted = inside_.ranges[position];
    const std::span<const RangeLane> of_block = lanes_of(wanted.block).all;
    for (const RangeLane& lane : std::ranges::equal_range(of_block, wanted.warp, {}, &RangeLane::warp)) {
        const std::span<const std::uint32_t> its = positions(lane);
        const auto found = std::ranges::lower_bound(its, static_cast<std::uint32_t>(position));
        if (found != its.end() && *found == position) {
            return LanePlace{&lane, static_cast<size_t>(found - its.begin())};
        }
    }
    return std::nullopt;
}

} // namespace smscope
