#include "core/trace/phase_stamps.h"

#include "core/base/note_codes.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

namespace smscope {
namespace {

Ticks stamp_time_within(const Block& block, const PhaseStamp& stamp) {
    constexpr unsigned unknown_bits = 64 - PhaseStamp::timer_bits;
    const std::uint64_t low_bits = stamp.timer - static_cast<std::uint64_t>(block.start);
    const Ticks since_start = static_cast<Ticks>(low_bits << unknown_bits) >> unknown_bits;
    return block.start + std::clamp<Ticks>(since_start, 0, block.end - block.start);
}

/// The phases of one warp and label that have begun, each by its place among the stamps.
class OpenPhases {
public:
    [[nodiscard]] std::int64_t count() const { return std::ssize(numbers_); }

    void open(size_t place, std::int64_t number) {
        numbers_[place] = number;
        places_[number].push_back(place);
    }

    /// The latest of that number, or of any if it is no_number.
    std::optional<size_t> close(std::int64_t number) {
        if (number == WarpRange::no_number && !numbers_.empty()) {
            number = numbers_.rbegin()->second;
        }
        const auto found = places_.find(number);
        if (found == places_.end()) {
            return std::nullopt;
        }
        const size_t place = found->second.back();
        found->second.pop_back();
        if (found->second.empty()) {
            places_.erase(found);
        }
        numbers_.erase(place);
        return place;
    }

private:
    std::map<size_t, std::int64_t> numbers_;
    std::map<std::int64_t, std::vector<size_t>> places_;
};

/// `stamps` are all of one warp and label.
void pair_stamps(std::span<const PhaseStamp> stamps, const Block& block, Inside& inside,
                 UnpairedStamps& unpaired) {
    const auto add = [&](const PhaseStamp& first, const PhaseStamp& last) {
        const Ticks start = stamp_time_within(block, first);
        inside.ranges.push_back({.start = start,
                                 .end = std::max(start, stamp_time_within(block, last)),
                                 .block = first.block,
                                 .warp = first.warp,
                                 .label = first.label,
                                 .number = first.number});
    };
    OpenPhases open;
    for (size_t place = 0; place < stamps.size(); ++place) {
        const PhaseStamp& stamp = stamps[place];
        if (stamp.kind == PhaseStamp::Kind::mark) {
            add(stamp, stamp);
        } else if (stamp.kind == PhaseStamp::Kind::begin) {
            open.open(place, stamp.number);
        } else if (const std::optional<size_t> begin = open.close(stamp.number)) {
            add(stamps[*begin], stamp);
        } else {
            ++unpaired.ends;
        }
    }
    unpaired.begins += open.count();
}

} // namespace

UnpairedStamps add_phases(std::vector<PhaseStamp> stamps, std::span<const Block> blocks, Inside& inside) {
    std::unordered_map<std::uint32_t, const Block*> by_index;
    for (const Block& block : blocks) {
        by_index[block.index] = &block;
    }
    const auto series_of = [](const PhaseStamp& stamp) {
        return std::tuple(stamp.block, stamp.warp, stamp.label);
    };
    std::ranges::stable_sort(stamps, {}, series_of);

    UnpairedStamps unpaired;
    for (auto first = stamps.begin(); first != stamps.end();) {
        const auto end = std::ranges::upper_bound(first, stamps.end(), series_of(*first), {}, series_of);
        if (const auto block = by_index.find(first->block); block != by_index.end()) {
            pair_stamps({first, end}, *block->second, inside, unpaired);
        }
        first = end;
    }
    return unpaired;
}

std::int64_t account_for(UnpairedStamps unpaired, bool log_was_full, std::vector<Note>& notes) {
    const std::int64_t cut_off = log_was_full ? unpaired.begins : 0;
    if (const std::int64_t alone = unpaired.begins + unpaired.ends - cut_off; alone > 0) {
        notes.push_back({NoteCode::phases_unpaired, {alone}});
    }
    return cut_off;
}

} // namespace smscope
