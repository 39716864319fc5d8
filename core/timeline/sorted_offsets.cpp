#include "core/timeline/sorted_offsets.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace smscope {
namespace {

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

SortedOffsets::Shortcuts::Shortcuts(std::span<const std::uint32_t> offsets) {
    const size_t groups = offsets.size() / group_size;
    sums.resize(groups + 1);
    for (size_t i = 0; i < groups; ++i) {
        const auto group = offsets.subspan(i * group_size, group_size);
        sums[i + 1] = std::accumulate(group.begin(), group.end(), sums[i]);
    }

    const std::uint64_t largest = offsets.back();
    while ((largest >> bucket_bits) > groups) {
        ++bucket_bits;
    }
    buckets.resize((largest >> bucket_bits) + 2);
    for (const std::uint64_t offset : offsets) {
        ++buckets[(offset >> bucket_bits) + 1];
    }
    std::partial_sum(buckets.begin(), buckets.end(), buckets.begin());
}

size_t SortedOffsets::Shortcuts::bucket_of(double offset) const {
    const auto whole = static_cast<std::uint64_t>(std::clamp<double>(offset, 0, UINT32_MAX));
    return std::min<size_t>(whole >> bucket_bits, buckets.size() - 2);
}

SortedOffsets::SortedOffsets(std::vector<std::uint32_t> offsets) : offsets_(std::move(offsets)) {
    constexpr size_t few = 256;
    if (offsets_.size() < few) {
        std::ranges::sort(offsets_);
    } else if (!std::ranges::is_sorted(offsets_)) {
        radix_sort(offsets_);
    }
    if (offsets_.size() >= group_size) {
        shortcuts_ = std::make_unique<const Shortcuts>(offsets_);
    }
}

size_t SortedOffsets::count_below(double offset) const {
    size_t first = 0;
    size_t count = offsets_.size();
    if (shortcuts_) {
        const size_t bucket = shortcuts_->bucket_of(offset);
        first = shortcuts_->buckets[bucket];
        count = shortcuts_->buckets[bucket + 1] - first;
    }
    // A binary search whose steps are chosen by arithmetic, since no branch could predict them.
    for (; count > 0; count /= 2) {
        const bool in_upper_half = offsets_[first + count / 2] < offset;
        first += (count - count / 2) * static_cast<size_t>(in_upper_half);
    }
    return first;
}

std::uint64_t SortedOffsets::sum_of_first(size_t count) const {
    const size_t group = count / group_size;
    const std::uint64_t before_group = shortcuts_ ? shortcuts_->sums[group] : 0;
    return std::accumulate(offsets_.data() + group * group_size, offsets_.data() + count, before_group);
}

void SortedOffsets::prefetch([[maybe_unused]] std::span<const double> wanted) const {
#ifdef __GNUC__
    if (!shortcuts_) {
        return;
    }
    for (const double offset : wanted) {
        const size_t first = shortcuts_->buckets[shortcuts_->bucket_of(offset)];
        __builtin_prefetch(offsets_.data() + first);
        __builtin_prefetch(offsets_.data() + std::min(first + group_size, offsets_.size()));
        __builtin_prefetch(shortcuts_->sums.data() + first / group_size);
    }
#endif
}

} // namespace smscope
