#include "core/timeline/durations.h"

#include "core/base/math.h"

#include <algorithm>
#include <numeric>

namespace smscope {
namespace {

/// `for_each_duration` calls its argument with each duration's owner and length.
template <typename Owner>
Durations binned_durations(const auto& for_each_duration, Owner DurationBin::* longest_of_bin,
                           size_t max_bins) {
    std::vector<Ticks> all;
    for_each_duration([&](const Owner&, Ticks duration) { all.push_back(duration); });
    if (all.empty()) {
        return {};
    }

    Durations result;
    result.count = std::ssize(all);
    const auto [shortest, longest] = std::ranges::minmax(all);
    result.first = result.shortest = shortest;
    result.longest = longest;
    // A coarse timer gives only multiples of its period; bins that ignored it would alternate in height.
    Ticks period = 0;
    for (size_t i = 0; i < all.size() && period != 1; ++i) {
        period = std::gcd(period, all[i] - shortest);
    }
    period = std::max<Ticks>(period, 1);
    result.bin_width = period * ceil_div((longest - shortest) / period + 1, static_cast<Ticks>(max_bins));
    result.bins.resize(static_cast<size_t>((longest - shortest) / result.bin_width + 1));
    result.median = static_cast<Ticks>(median(std::move(all), Middle::upper));

    std::vector<Ticks> longest_in(result.bins.size(), -1);
    for_each_duration([&](const Owner& owner, Ticks duration) {
        const auto bin = static_cast<size_t>((duration - shortest) / result.bin_width);
        ++result.bins[bin].count;
        if (duration > longest_in[bin]) {
            longest_in[bin] = duration;
            result.bins[bin].*longest_of_bin = owner;
        }
    });
    return result;
}

} // namespace

std::optional<size_t> Durations::bin_of(Ticks duration) const {
    if (duration < first || duration >= edge(bins.size())) {
        return std::nullopt;
    }
    return static_cast<size_t>((duration - first) / bin_width);
}

Durations durations_of(const Timeline& timeline, std::span<const size_t> launches, TimeRange starts,
                       size_t max_bins, const Progress& progress) {
    const auto for_each_duration = [&](auto visit) {
        for (const LaunchIndex launch : launches) {
            progress.check();
            const std::span<const Block> blocks = timeline.blocks(launch);
            for (size_t i = 0; i < blocks.size(); ++i) {
                if (blocks[i].start >= starts.start && blocks[i].start < starts.end) {
                    visit(BlockRef{launch, i}, std::max<Ticks>(blocks[i].end - blocks[i].start, 0));
                }
            }
        }
    };
    return binned_durations(for_each_duration, &DurationBin::longest, max_bins);
}

Durations durations_of(const Inside& inside, std::span<const size_t> ranges, size_t max_bins) {
    const auto for_each_duration = [&](auto visit) {
        for (const size_t place : ranges) {
            visit(place, std::max<Ticks>(inside.ranges[place].end - inside.ranges[place].start, 0));
        }
    };
    return binned_durations(for_each_duration, &DurationBin::longest_range, max_bins);
}

} // namespace smscope
