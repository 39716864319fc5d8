#include "core/timeline/launch_profile.h"

#include "core/timeline/gallop.h"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace smscope {
namespace {

constexpr size_t offsets_per_sum = 16;

/// Several times faster than std::sort from a few thousand values on, which a knob turn can feel.
void radix_sort(std::vector<std::uint32_t>& values) {
    constexpr int digit_bits = 11;
    constexpr std::uint32_t digit_mask = (1U << digit_bits) - 1;
    const int bits = static_cast<int>(std::bit_width(std::ranges::max(values)));
    std::vector<std::uint32_t> sorted(values.size());
    for (int shift = 0; shift < bits; shift += digit_bits) {
        std::array<std::uint32_t, digit_mask + 1> places{};
        for (const std::uint32_t value : values) {
            ++places[value >> shift & digit_mask];
        }
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
        for (const std::uint32_t value : values) {
            sorted[places[value >> shift & digit_mask]++] = value;
        }
        values.swap(sorted);
    }
}

} // namespace

void LaunchProfile::Sorted::finish() {
    constexpr size_t few = 256;
    if (offsets.size() < few) {
        std::ranges::sort(offsets);
    } else if (!std::ranges::is_sorted(offsets)) {
        radix_sort(offsets);
    }
    sums.resize(offsets.size() / offsets_per_sum + 1);
    for (size_t i = 1; i < sums.size(); ++i) {
        const std::uint32_t* group = &offsets[(i - 1) * offsets_per_sum];
        sums[i] = std::accumulate(group, group + offsets_per_sum, sums[i - 1]);
    }
}

size_t LaunchProfile::Sorted::count_below(double offset, size_t from) const {
    const auto found = gallop(offsets.begin() + static_cast<std::ptrdiff_t>(from), offsets.end(),
                              [&](std::uint32_t value) { return value < offset; });
    return static_cast<size_t>(found - offsets.begin());
}

std::uint64_t LaunchProfile::Sorted::sum_of_first(size_t count) const {
    const size_t group = count / offsets_per_sum;
    return count == 0 ? 0
                      : std::accumulate(offsets.data() + group * offsets_per_sum, offsets.data() + count,
                                        sums[group]);
}

LaunchProfile::LaunchProfile(std::span<const Block> blocks) {
    if (blocks.empty()) {
        return;
    }
    origin_ = blocks.front().start;
    Ticks last = origin_;
    for (const Block& block : blocks) {
        origin_ = std::min(origin_, block.start);
        last = std::max({last, block.start, block.end});
    }
    const int shift =
        std::max(0, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(last - origin_))) - 32);
    scale_ = std::ldexp(1.0, shift);
    starts_.offsets.resize(blocks.size());
    ends_.offsets.resize(blocks.size());
    for (size_t i = 0; i < blocks.size(); ++i) {
        starts_.offsets[i] = static_cast<std::uint32_t>((blocks[i].start - origin_) >> shift);
        ends_.offsets[i] =
            static_cast<std::uint32_t>((std::max(blocks[i].start, blocks[i].end) - origin_) >> shift);
    }
    starts_.finish();
    ends_.finish();
}

double LaunchProfile::offset_of(double time) const {
    return (time - static_cast<double>(origin_)) / scale_;
}

double LaunchProfile::block_time(double offset, size_t started, size_t ended) const {
    // The two large sums cancel in integers, before anything is rounded.
    const auto closed = static_cast<std::int64_t>(ends_.sum_of_first(ended) - starts_.sum_of_first(started));
    return scale_ * (static_cast<double>(closed) + offset * static_cast<double>(started - ended));
}

std::int64_t LaunchProfile::started_before(Ticks time) const {
    return static_cast<std::int64_t>(starts_.count_below(offset_of(static_cast<double>(time))));
}

std::int64_t LaunchProfile::ended_before(Ticks time) const {
    return static_cast<std::int64_t>(ends_.count_below(offset_of(static_cast<double>(time))));
}

double LaunchProfile::block_time_before(double time) const {
    const double offset = offset_of(time);
    return block_time(offset, starts_.count_below(offset), ends_.count_below(offset));
}

void LaunchProfile::accumulate(const Columns& columns, double weight, std::span<float> sums) const {
    if (starts_.offsets.empty()) {
        return;
    }
    int column =
        static_cast<int>(std::clamp(columns.column_at(origin_), 0.0, static_cast<double>(columns.count)));
    double offset = offset_of(columns.edge(column));
    size_t started = starts_.count_below(offset);
    size_t ended = ends_.count_below(offset);
    double before = block_time(offset, started, ended);
    // Blocks start and end at a steady rate, so most of the last column's advance is a safe first leap.
    const auto advance = [&offset](const Sorted& sorted, size_t& count, size_t& leap) {
        const size_t guess = count + leap - leap / 8;
        const bool safe = guess > 0 && guess <= sorted.offsets.size() && sorted.offsets[guess - 1] < offset;
        const size_t next = sorted.count_below(offset, safe ? guess : count);
        leap = next - count;
        count = next;
    };
    size_t start_leap = 0;
    size_t end_leap = 0;
    for (; column < columns.count && ended < ends_.offsets.size(); ++column) {
        offset = offset_of(columns.edge(column + 1));
        advance(starts_, started, start_leap);
        advance(ends_, ended, end_leap);
        const double after = block_time(offset, started, ended);
        sums[column] += static_cast<float>(weight * (after - before) / columns.width);
        before = after;
    }
}

} // namespace smscope
