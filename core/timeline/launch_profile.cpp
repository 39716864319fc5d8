#include "core/timeline/launch_profile.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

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
    while ((std::uint64_t{offsets.back()} >> bucket_bits) > offsets.size() / offsets_per_sum) {
        ++bucket_bits;
    }
    buckets.resize((std::uint64_t{offsets.back()} >> bucket_bits) + 2);
    for (const std::uint64_t offset : offsets) {
        ++buckets[(offset >> bucket_bits) + 1];
    }
    std::partial_sum(buckets.begin(), buckets.end(), buckets.begin());
}

size_t LaunchProfile::Sorted::bucket_of(double offset) const {
    const auto whole = static_cast<std::uint64_t>(std::clamp<double>(offset, 0, UINT32_MAX));
    return std::min<size_t>(whole >> bucket_bits, buckets.size() - 2);
}

size_t LaunchProfile::Sorted::count_below(double offset) const {
    if (offsets.empty()) {
        return 0;
    }
    const size_t bucket = bucket_of(offset);
    size_t first = buckets[bucket];
    // A binary search whose steps are chosen by arithmetic, since no branch could predict them.
    for (size_t count = buckets[bucket + 1] - first; count > 0; count /= 2) {
        first += (count - count / 2) * static_cast<size_t>(offsets[first + count / 2] < offset);
    }
    return first;
}

void LaunchProfile::Sorted::prefetch([[maybe_unused]] std::span<const double> wanted) const {
#ifdef __GNUC__
    for (const double offset : wanted) {
        const size_t first = buckets[bucket_of(offset)];
        __builtin_prefetch(offsets.data() + first);
        __builtin_prefetch(offsets.data() + std::min(first + offsets_per_sum, offsets.size()));
        __builtin_prefetch(sums.data() + first / offsets_per_sum);
    }
#endif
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

double LaunchProfile::block_time(double offset) const {
    const size_t started = starts_.count_below(offset);
    const size_t ended = ends_.count_below(offset);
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
    return block_time(offset_of(time));
}

void LaunchProfile::accumulate(const Columns& columns, double weight, std::span<float> sums) const {
    if (starts_.offsets.empty()) {
        return;
    }
    const auto column_of = [&](double offset) {
        const double column =
            (static_cast<double>(origin_) + offset * scale_ - columns.start) / columns.width;
        return static_cast<int>(std::clamp(column, 0.0, static_cast<double>(columns.count)));
    };
    const int last = std::min(column_of(ends_.offsets.back()) + 1, columns.count);
    int column = column_of(0);
    double before = block_time(offset_of(columns.edge(column)));
    while (column < last) {
        std::array<double, 32> storage;
        const std::span offsets = std::span(storage).first(std::min<size_t>(storage.size(), last - column));
        for (size_t i = 0; i < offsets.size(); ++i) {
            offsets[i] = offset_of(columns.edge(column + 1 + static_cast<int>(i)));
        }
        starts_.prefetch(offsets);
        ends_.prefetch(offsets);
        for (const double offset : offsets) {
            const double after = block_time(offset);
            sums[column++] +=
                static_cast<float>(weight * (after - std::exchange(before, after)) / columns.width);
        }
    }
}

} // namespace smscope
