#pragma once

#include "core/device/catalogue.h"
#include "core/timeline/timeline.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace smscope::test {

using Random = std::mt19937_64;

inline Ticks uniform(Random& random, Ticks least, Ticks most) {
    return std::uniform_int_distribution<Ticks>(least, most)(random);
}

/// Overlapping launches on four SMs, out of order, with bursts, ties, blocks of no length, and sometimes
/// pauses longer than 32 bits can count.
inline Trace random_trace(Random& random) {
    static const Device toy = find_device("toy");
    Trace trace{.devices = {toy}};
    Ticks origin = 0;
    for (Ticks launches = uniform(random, 1, 4); launches > 0; --launches) {
        LaunchTrace& launch = trace.launches.emplace_back();
        const auto count = static_cast<std::uint32_t>(uniform(random, 1, 300));
        launch.name = "k" + std::to_string(uniform(random, 0, 2));
        launch.stream = uniform(random, 0, 1);
        launch.grid = Dim3{count};
        launch.shape = BlockShape{.threads = {static_cast<std::uint32_t>(32 * uniform(random, 1, 4))}};
        const Ticks grain = uniform(random, 0, 1) == 0 ? 1 : 32;
        const Ticks spread = Ticks{1} << uniform(random, 4, 16);
        for (std::uint32_t index = 0; index < count; ++index) {
            const Ticks start = origin + grain * uniform(random, 0, spread >> uniform(random, 0, 3));
            launch.blocks.push_back({start, start + grain * uniform(random, 0, 1 + spread / 30), index,
                                     static_cast<std::uint16_t>(uniform(random, 0, 3))});
        }
        std::ranges::shuffle(launch.blocks, random);
        origin += uniform(random, 0, 9) == 0 ? Ticks{1} << 33 : uniform(random, 0, spread * grain);
    }
    normalize_times(trace);
    return trace;
}

/// Any zoom from more than the whole trace to less than a tick a column, around some block. Edges are
/// exact in binary, so that a reference and the timeline agree on which side of one a time falls.
inline Columns random_view(Random& random, const Timeline& timeline) {
    const int count = static_cast<int>(uniform(random, 1, 40));
    const auto coarsest = static_cast<Ticks>(std::log2(static_cast<double>(timeline.time().length())));
    const double width =
        std::ldexp(1.0, static_cast<int>(uniform(
                            random, -2, std::min(coarsest, uniform(random, 0, 3) == 0 ? coarsest : 16))));
    const Block& block = timeline.block(timeline.ref_of(
        static_cast<BlockId>(uniform(random, 0, static_cast<Ticks>(timeline.block_count()) - 1))));
    return {static_cast<double>(block.start) - width * static_cast<double>(uniform(random, 0, 4 * count)) / 4,
            width, count};
}

/// Checks `property(timeline, random)` on many random traces.
template <typename Property>
void for_random_timelines(Property property) {
    EXPECT_TRUE(rc::check([&] {
        Random random(
            *rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>())));
        property(*make_timeline(random_trace(random)), random);
    }));
}

/// How long `block` is resident within [from, to).
inline double overlap_of(const Block& block, double from, double to) {
    return std::max(0.0, std::min(to, static_cast<double>(block.end)) -
                             std::max(from, static_cast<double>(block.start)));
}

} // namespace smscope::test
