#include "core/formats/open.h"
#include "tests/support/error_message.h"

namespace smscope::test {
namespace {

using testing::ElementsAre;

/// As the probe header writes it. The block runs from 1,798,000,000,000,000,000 ns, of which a stamp keeps
/// the low bits.
Trace probe_file_with(const std::string& comments) {
    return open_trace_bytes(
        "launch_index,block,sm,start_clock,end_clock,start_globaltimer,end_globaltimer,end_globaltimer_"
        "clock\n"
        "# device arch=sm_90 sms=132 gpu=0 timer_step_ns=32 name=NVIDIA H200\n"
        "# launch index=0 grid=1x1x1 block=64x1x1 cluster=1x1x1 dropped=0 name=k\n"
        "0,0,5,1000,201000,1798000000000000000,1798000000000100000,201000\n"
        "# launch index=1 grid=9x1x1 block=64x1x1 cluster=1x1x1 dropped=9 name=no_room\n" +
            comments,
        "probe.csv");
}

std::string stamp_comment(const std::string& kind, std::int64_t ns, const std::string& rest, int launch = 0) {
    constexpr std::int64_t origin = 1'798'000'000'000'000'000 % (std::int64_t{1} << 52);
    return fmt::format("# stamp launch={} block=0 warp=1 kind={} timer={} {}\n", launch, kind, origin + ns,
                       rest);
}

TEST(ProbeHeaderPhases, ArePairedOnTheAxisOfTheirBlocks) {
    const Trace trace = probe_file_with(stamp_comment("begin", 10'000, "number=-3 name=load, k=1") +
                                        stamp_comment("mark", 20'000, "name=half") +
                                        stamp_comment("end", 42'000, "name=load, k=1") +
                                        stamp_comment("mark", 0, "name=lost", 1));
    ASSERT_EQ(trace.launches.size(), 1U);
    const Inside& inside = *trace.launches[0].inside;
    ASSERT_EQ(inside.ranges.size(), 2U);
    const WarpRange load = inside.ranges[0];
    EXPECT_NEAR(load.start, 10'000, 32);
    EXPECT_EQ(load, (WarpRange{load.start, load.start + 32'000, 0, 1, load.label, -3}));
    EXPECT_EQ(inside.labels.at(load.label).name, "load, k=1");
    EXPECT_EQ(inside.labels.at(inside.ranges[1].label).name, "half");
}

TEST(ProbeHeaderPhases, ThoseThatLackAnEndAreCounted) {
    const std::string begin = stamp_comment("begin", 10'000, "name=load");
    EXPECT_THAT(sentences(probe_file_with(begin).launches.at(0).notes),
                ElementsAre(mentions("1 of the beginnings")));
    EXPECT_THAT(sentences(probe_file_with(begin + "# phases dropped=4 log_bytes=1024\n").notes),
                testing::Contains(mentions("5 phases", "1 KiB")));
}

TEST(ProbeHeaderPhases, ADamagedStampNamesItsLine) {
    EXPECT_THAT(error_message([] { probe_file_with("# stamp launch=0 block=0 warp=1 kind=begin"); }),
                mentions("line 6", "no timer"));
    EXPECT_THAT(error_message([] { probe_file_with(stamp_comment("middle", 0, "name=x")); }),
                mentions("line 6", "middle"));
}

TEST(ProbeHeaderPhases, InOtherFilesSuchCommentsAreOnlyComments) {
    EXPECT_EQ(
        open_trace_bytes("# stamp date=today\n# phases dropped=some\nsm,start_ns,end_ns\n0,0,10\n", "own.csv")
            .launches.size(),
        1U);
}

} // namespace
} // namespace smscope::test
