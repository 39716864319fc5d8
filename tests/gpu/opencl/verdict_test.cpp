// The self-check and the decoding, on records made up for a chip of each AMD family.

#include "core/device/catalogue.h"
#include "gpu/opencl/probe/verdict.h"

#include <gmock/gmock.h>

#include <functional>

namespace smscope::opencl {
namespace {

struct MadeUpChip {
    const char* architecture;
    int xccs;
    int engines;
    int arrays;
    /// The id that the probe would read, by AMD's manuals.
    std::uint32_t (*id_of)(std::uint32_t xcc, std::uint32_t engine, std::uint32_t array, std::uint32_t unit);
    std::uint32_t other_bits; ///< Of the wavefront, its SIMD and its queue.
    double mhz;
    const char* last_label;
};

/// Unit 2 of each array is fused off.
constexpr std::array<std::uint32_t, 4> working_units{0, 1, 3, 4};

std::uint32_t gcn_id(std::uint32_t xcc, std::uint32_t engine, std::uint32_t array, std::uint32_t unit) {
    return xcc << 16 | engine << 13 | array << 12 | unit << 8;
}

std::uint32_t rdna_id(std::uint32_t /*xcc*/, std::uint32_t engine, std::uint32_t array, std::uint32_t unit) {
    return engine << 18 | array << 16 | unit << 10;
}

class OnMadeUpChip : public testing::TestWithParam<MadeUpChip> {
protected:
    static constexpr Ticks group_ns = 1'000'000;

    OnMadeUpChip() {
        for (int xcc = 0; xcc < chip.xccs; ++xcc) {
            for (int array = 0; array < chip.engines * chip.arrays; ++array) {
                for (const std::uint32_t unit : working_units) {
                    ids.push_back(chip.id_of(xcc, array / chip.arrays, array % chip.arrays, unit));
                }
            }
        }
        for (Ticks launch = 0; launch < 5; ++launch) {
            samples.push_back(launch_at(launch * 3 * group_ns));
        }
    }

    /// Two rounds of one group on each unit. Each XCC's counter began a second after the last.
    [[nodiscard]] SpinSample launch_at(Ticks start_ns) const {
        SpinSample sample{.event_ns = {start_ns - 4000, start_ns + 2 * group_ns + 4000}};
        for (size_t group = 0; group < 2 * ids.size(); ++group) {
            const std::uint32_t id = ids[group % ids.size()];
            const double base_ns = 1e12 - (chip.xccs > 1 ? 1e9 * (id >> 16) : 0);
            const auto ticks = [&](Ticks ns) {
                return static_cast<std::uint64_t>((base_ns + static_cast<double>(ns)) * chip.mhz / 1000);
            };
            const Ticks begin = start_ns + (group < ids.size() ? 0 : group_ns);
            sample.records.push_back(
                {ticks(begin), ticks(begin + group_ns), id | (chip.other_bits & (group * 0x9e3779b9))});
        }
        return sample;
    }

    void change_records(const std::function<void(GroupRecord&)>& change) {
        for (SpinSample& sample : samples) {
            std::ranges::for_each(sample.records, change);
        }
    }

    [[nodiscard]] Verdict verdict() const {
        return judge_spins(samples, dialect, static_cast<int>(ids.size()));
    }

    [[nodiscard]] std::string failed_check() const {
        const SelfCheck result = verdict().check;
        return result.passed() ? "none" : result.failure()->name;
    }

    const MadeUpChip& chip = GetParam();
    Dialect dialect = dialect_for(*find_architecture(chip.architecture)).value();
    std::vector<std::uint32_t> ids;
    std::vector<SpinSample> samples;
};

TEST_P(OnMadeUpChip, SoundRecordsPassAndGiveRowsAndTimes) {
    const Verdict found = verdict();
    ASSERT_EQ(failed_check(), "none");
    EXPECT_NEAR(found.check.clock_mhz, chip.mhz, chip.mhz * 0.001);

    Device device;
    label_units(found.calibration, device);
    EXPECT_EQ(device.sm_labels.back(), chip.last_label);
    EXPECT_EQ(std::ssize(device.gpcs), chip.xccs * chip.engines);

    std::vector<LaunchTrace> launches(1);
    ASSERT_TRUE(decode_groups({launch_at(50 * group_ns).records}, found.calibration, false, launches));
    ASSERT_EQ(launches[0].blocks.size(), 2 * ids.size());
    for (const Block& block : launches[0].blocks) {
        EXPECT_EQ(block.sm, block.index % ids.size());
        EXPECT_NEAR(block.start, block.index < ids.size() ? 0 : group_ns, 1000);
        EXPECT_NEAR(block.end - block.start, group_ns, 1000);
    }
}

TEST_P(OnMadeUpChip, ALaterRunCountsAMissingGroupAndRefusesAnUnknownUnit) {
    std::vector<GroupRecord> records = launch_at(0).records;
    records[1] = {};
    std::vector<LaunchTrace> launches(1);
    ASSERT_TRUE(decode_groups({records}, verdict().calibration, false, launches));
    EXPECT_EQ(launches[0].dropped_blocks, 1);
    records[0].unit = chip.id_of(0, 0, 0, 2);
    EXPECT_FALSE(decode_groups({records}, verdict().calibration, false, launches));
}

TEST_P(OnMadeUpChip, AGroupWithNoEndFails) {
    samples[3].records[5].end = 0;
    EXPECT_EQ(failed_check(), "groups");
}

TEST_P(OnMadeUpChip, IdsThatMergeUnitsFail) {
    change_records([&](GroupRecord& record) { record.unit &= ~chip.id_of(0, 1, 0, 0); });
    EXPECT_EQ(failed_check(), "units");
}

TEST_P(OnMadeUpChip, IdsThatSplitAUnitFailAtOnce) {
    samples[0].records.back().unit |= chip.id_of(0, 0, 0, 8);
    EXPECT_EQ(failed_check(), "units");
    EXPECT_FALSE(verdict().is_worth_retrying);
}

TEST_P(OnMadeUpChip, AClockThatStandsStillFailsAtOnce) {
    change_records([](GroupRecord& record) { record.start = record.end = 77; });
    EXPECT_EQ(failed_check(), "clock");
    EXPECT_FALSE(verdict().is_worth_retrying);
}

TEST_P(OnMadeUpChip, AClockThatRestsBetweenLaunchesFails) {
    for (size_t launch = 0; launch < samples.size(); ++launch) {
        const auto rested = static_cast<Ticks>(launch) * group_ns;
        samples[launch].event_ns = {samples[launch].event_ns.start + rested,
                                    samples[launch].event_ns.end + rested};
    }
    EXPECT_EQ(failed_check(), "clock");
}

TEST_P(OnMadeUpChip, AUnitWithAClockOfItsOwnFails) {
    change_records([&](GroupRecord& record) {
        if ((record.unit & dialect.unit_mask()) == ids[1]) {
            const auto lead = static_cast<std::uint64_t>(300 * chip.mhz);
            record = {record.start + lead, record.end + lead, record.unit};
        }
    });
    EXPECT_EQ(failed_check(), "clock");
}

TEST_P(OnMadeUpChip, EndsThatComeEarlyFail) {
    change_records([](GroupRecord& record) { record.end -= (record.end - record.start) / 4; });
    EXPECT_EQ(failed_check(), "clock");
}

INSTANTIATE_TEST_SUITE_P(OpenCl, OnMadeUpChip,
                         testing::Values(MadeUpChip{"gfx600", 1, 2, 2, gcn_id, 0xff, 925, "SE1 SH1 CU4"},
                                         MadeUpChip{"gfx900", 1, 4, 1, gcn_id, 0xff, 25, "SE3 SH0 CU4"},
                                         MadeUpChip{"gfx90a", 1, 8, 1, gcn_id, 0xff, 100, "SE7 SH0 CU4"},
                                         MadeUpChip{"gfx942", 8, 4, 1, gcn_id, 0xff, 100, "XCC7 SE3 CU4"},
                                         MadeUpChip{"gfx1030", 1, 4, 2, rdna_id, 0x31f, 100, "SE3 SA1 WGP4"},
                                         MadeUpChip{"gfx1100", 1, 6, 2, rdna_id, 0x31f, 100, "SE5 SA1 WGP4"}),
                         [](const auto& chosen) { return chosen.param.architecture; });

TEST(OpenClEstimate, OfAnUnknownDeviceFillsTheKernelsTime) {
    LaunchTrace launch{.grid = Dim3{5}};
    estimate_groups({.arch = {.vendor = Vendor::other}, .sm_count = 2}, {100, 400}, launch);
    EXPECT_EQ(launch.source, Source::estimated);
    EXPECT_EQ(time_of(launch.blocks), (TimeRange{100, 400}));
    EXPECT_EQ(launch.blocks.at(3), (Block{200, 300, 3, 1}));
    EXPECT_FALSE(dialect_for({.vendor = Vendor::other}));
}

TEST(OpenClEstimate, OfAKnownDeviceIsLeftToTheModel) {
    LaunchTrace launch{.grid = Dim3{5}};
    estimate_groups(find_device("mi300x"), {100, 400}, launch);
    EXPECT_EQ(launch.detail, BlockDetail::on_demand);
    EXPECT_EQ(launch.time, (TimeRange{100, 400}));
}

} // namespace
} // namespace smscope::opencl
