#include "core/moment/sm_moment.h"
#include "core/run/simulate/simulate.h"
#include "core/trace/launch_stats.h"
#include "tests/core/timeline/random_trace.h"
#include "tests/support/error_message.h"
#include "tests/support/recordings.h"

#include <set>

namespace smscope::test {
namespace {

/// Answers by looking at every block.
struct BruteMoment {
    std::map<int, std::set<BlockId>> residents; ///< By SM.
    std::map<LaunchIndex, std::int64_t> waiting;
    std::optional<Ticks> next_start;
    std::optional<Ticks> next;
    std::optional<Ticks> previous;

    BruteMoment(const Timeline& timeline, Ticks time) {
        for (BlockId id = 0; id < timeline.block_count(); ++id) {
            const BlockRef ref = timeline.ref_of(id);
            const Block& block = timeline.block(ref);
            const LaunchTrace& launch = timeline.trace().launches[ref.launch];
            if (block.start <= time && time < block.end) {
                residents[block.sm].insert(id);
            }
            if (block.start > time) {
                next_start = std::min(next_start.value_or(INT64_MAX), block.start);
                if (std::min(launch.issued.value_or(INT64_MAX), launch.time.start) <= time) {
                    ++waiting[ref.launch];
                }
            }
            for (const Ticks change : {block.start, block.end}) {
                if (change > time) {
                    next = std::min(next.value_or(INT64_MAX), change);
                } else if (change < time) {
                    previous = std::max(previous.value_or(INT64_MIN), change);
                }
            }
        }
    }
};

/// Often on a start or an end, or a tick beside it.
Ticks random_moment(const Timeline& timeline, Random& random) {
    const auto id = static_cast<BlockId>(uniform(random, 0, static_cast<Ticks>(timeline.block_count()) - 1));
    const Block& block = timeline.block(timeline.ref_of(id));
    const std::array choices{block.start, block.end,
                             uniform(random, timeline.time().start, timeline.time().end)};
    return choices.at(static_cast<size_t>(uniform(random, 0, 2))) + uniform(random, -1, 1);
}

void check_holdings(const Timeline& timeline, const SmMoment& moment) {
    for (const ResourceRoom& room : moment.resources) {
        RC_ASSERT(room.holdings.size() == moment.residents.size());
        if (!moment.knows_shapes || room.resource == Resource::scalar_registers) {
            continue;
        }
        int taken = 0;
        for (const Resident& resident : moment.residents) {
            const LaunchTrace& launch = timeline.trace().launches[resident.block.launch];
            taken += theory_of(timeline.trace(), launch)->use(room.resource).granted;
        }
        RC_ASSERT(room.taken() == taken);
    }
}

void check_against_brute_force(const Timeline& timeline, Random& random) {
    const Ticks time = random_moment(timeline, random);
    BruteMoment brute(timeline, time);
    const size_t rows = timeline.rows().size();
    for (size_t row = 0; row < rows; ++row) {
        std::set<BlockId> found;
        for (const Resident& resident : residents_at(timeline, row, time)) {
            found.insert(timeline.id_of(resident.block));
        }
        RC_ASSERT(found == brute.residents[timeline.rows()[row].sm]);
    }
    std::map<LaunchIndex, std::int64_t> waiting;
    for (const Queued& queued : queue_at(timeline, 0, time)) {
        waiting[queued.launch] = queued.waiting;
    }
    RC_ASSERT(waiting == brute.waiting);
    const std::optional<BlockRef> next = next_to_start(timeline, 0, time);
    RC_ASSERT((next ? timeline.block(*next).start : INT64_MIN) == brute.next_start.value_or(INT64_MIN));
    RC_ASSERT(next_change(timeline, 0, rows, time).value_or(INT64_MIN) == brute.next.value_or(INT64_MIN));
    RC_ASSERT(previous_change(timeline, 0, rows, time).value_or(INT64_MIN) ==
              brute.previous.value_or(INT64_MIN));

    const SmMoment moment =
        sm_moment(timeline, static_cast<size_t>(uniform(random, 0, static_cast<Ticks>(rows) - 1)), time);
    RC_ASSERT(moment.next.has_value() == !brute.waiting.empty());
    check_holdings(timeline, moment);
}

TimelinePtr simulated_timeline_of(const std::string& device, const std::string& launches) {
    const std::string text =
        R"({"device": ")" + device + R"(", "sm_count": 3, "launches": [)" + launches + "]}";
    return make_timeline(simulate(parse_scenario(text, "test")));
}

TEST(Moment, AgreesWithBruteForceOnRandomTraces) {
    for_random_timelines(check_against_brute_force);
}

TEST(Moment, AgreesWithBruteForceOnMeasuredAndSimulatedTracesOfBothVendors) {
    const std::string mixed =
        R"({"grid": 90, "block": 192, "smem": 9000, "regs": 40, "sgprs": 60, "jitter_us": 40},
                                 {"grid": 50, "block": 64, "stream": 1, "at_us": 30, "jitter_us": 9}, {"grid": 9})";
    const std::vector<TimelinePtr> timelines{
        make_timeline(h200_recording("nine_on_five")),    make_timeline(h200_recording("leftover")),
        make_timeline(imported_sample("occupancy.json")), simulated_timeline_of("h100", mixed),
        simulated_timeline_of("mi300x", mixed),           simulated_timeline_of("hd7970", mixed)};
    EXPECT_TRUE(rc::check([&] {
        Random random(
            *rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>())));
        check_against_brute_force(*timelines[random() % timelines.size()], random);
    }));
}

TEST(SmMoment, TheNextBlockLacksWhatLimitsOccupancy) {
    struct Case {
        const char* device;
        const char* shape;
        size_t residents;
        Resource lacking;
    };
    const std::vector<Case> cases{
        {"h200", R"("block": 128, "smem": 44000)", 5, Resource::shared_memory},
        {"h200", R"("block": 256, "regs": 24)", 8, Resource::warps},
        {"h200", R"("block": 32)", 32, Resource::blocks},
        {"h200", R"("block": 256, "regs": 64)", 4, Resource::registers},
        // 13,312 registers are free, and a block takes 4,352, but no partition has that many.
        {"h200", R"("block": 32, "regs": 136)", 12, Resource::registers},
        {"h200", R"("block": 64, "barriers": 16)", 4, Resource::barriers},
        {"gtx280", R"("block": 300, "regs": 27)", 1, Resource::registers},
        {"hd7970", R"("block": 64, "regs": 24, "smem": 10240)", 6, Resource::shared_memory},
        {"hd7970", R"("block": 256, "regs": 24, "sgprs": 72)", 7, Resource::scalar_registers}};
    for (const Case& each : cases) {
        const TimelinePtr timeline =
            simulated_timeline_of(each.device, fmt::format(R"({{"grid": 200, {}}})", each.shape));
        const Vantage vantage = first_vantage(*timeline, 0);
        const SmMoment moment = sm_moment(*timeline, vantage.row, vantage.time);
        EXPECT_EQ(moment.residents.size(), each.residents) << each.shape;
        EXPECT_THAT(moment.lacking(), testing::ElementsAre(each.lacking)) << each.shape;
    }
}

TEST(SmMoment, TellsAWaitForRoomFromOneForAStreamOrAConfiguration) {
    const auto moment_at_100us = [](const char* second) {
        const std::string first = R"({"grid": 3, "block": 128, "duration_us": 300}, )";
        return sm_moment(*simulated_timeline_of("h200", first + second), 0, 100'000);
    };
    const SmMoment same_stream = moment_at_100us(R"({"grid": 3})");
    EXPECT_EQ(same_stream.next->behind, 0U);
    EXPECT_TRUE(same_stream.lacking().empty());
    const SmMoment locked_out =
        moment_at_100us(R"({"grid": 3, "block": 128, "smem": 8192, "stream": 1, "at_us": 60})");
    EXPECT_EQ(locked_out.subject, 1U);
    EXPECT_THAT(locked_out.lacking(), testing::ElementsAre(Resource::shared_memory));
    EXPECT_FALSE(moment_at_100us(R"({"grid": 3, "stream": 1, "at_us": 200})").next);
}

} // namespace
} // namespace smscope::test
