#include "core/trace/trace_file.h"
#include "tests/app/record/recording_fixture.h"
#include "tests/support/error_message.h"

#include <csignal>

namespace smscope::test {
namespace {

/// Every test runs on our own streams, and again through a prefix, which relays them.
class RecordCommand : public testing::TestWithParam<std::string> {
protected:
    SmscopeProcess record(const std::vector<std::string>& command, std::vector<std::string> flags = {}) {
        flags.insert(flags.begin(), {"record", "-o", m_output});
        if (GetParam() != "here") {
            flags.insert(flags.end(), {"--via", "env"});
        }
        flags.emplace_back("--");
        return {flags, command, {QString::fromStdString("HOME=" + m_scratch.path().string())}};
    }

    ScratchDirectory m_scratch;
    std::string m_output = m_scratch / "t.smtrace";
};

INSTANTIATE_TEST_SUITE_P(Places, RecordCommand, testing::Values("here", "via"),
                         [](const auto& place) { return place.param; });

TEST_P(RecordCommand, LeavesTheProgramItsArgumentsStreamsAndStatus) {
    auto command = launchThen(R"(printf '<%s>' "$@"; cat; echo oops >&2; exit 7)");
    command.insert(command.end(), {"a b", "", "it's \"$x\"", "--help", "[1,2]", "--", "é"});
    const std::string input(1'000'000, 'i');
    SmscopeProcess smscope = record(command);
    EXPECT_EQ(smscope.finish(input), 7);
    EXPECT_TRUE(smscope.output == "<a b><><it's \"$x\"><--help><[1,2]><--><é>" + input)
        << smscope.output.substr(0, 80);
    EXPECT_THAT(smscope.errors, mentions("oops", "3 blocks in 1 launch"));
    EXPECT_EQ(load_trace(m_output).launches.at(0).name, "saxpy");
}

TEST_P(RecordCommand, RunsInTheFolderAndEnvironmentAskedForAndLeaksNothing) {
    SmscopeProcess smscope =
        record(launchThen(R"(pwd -P; echo "$A,$B,$QT_QPA_PLATFORM,$LD_LIBRARY_PATH,$LD_PRELOAD")"),
               {"--dir", m_scratch.path().string(), "--env", "A=1 2", "--env", "B=3"});
    EXPECT_EQ(smscope.finish(), 0);
    EXPECT_EQ(smscope.output,
              fmt::format("{}\n1 2,3,{},{},{}\n", canonical(m_scratch.path()).string(),
                          qgetenv("QT_QPA_PLATFORM").toStdString(), qgetenv("LD_LIBRARY_PATH").toStdString(),
                          qgetenv("LD_PRELOAD").toStdString()));
}

TEST_P(RecordCommand, KeepsWhatWasRecordedBeforeCtrlC) {
    for (const bool wholeGroup : {true, false}) {
        std::filesystem::remove(m_output);
        SmscopeProcess smscope = record(launchThen(waitForInterrupt));
        smscope.waitForOutput();
        kill(wholeGroup ? -smscope.pid() : smscope.pid(), SIGINT);
        EXPECT_EQ(smscope.finish(), 130) << smscope.errors;
        EXPECT_THAT(test::sentences(load_trace(m_output).notes), testing::Contains(mentions("interrupted")));
    }
}

TEST_P(RecordCommand, KeepsWhatWasRecordedBeforeACrash) {
    EXPECT_EQ(record(launchThen("kill -KILL $$")).finish(), 137);
    EXPECT_EQ(stored_block_count(load_trace(m_output)), 3);
}

TEST_P(RecordCommand, SaysWhenNothingWasLaunchedAndKeepsTheOldFile) {
    write_file(m_output, "old");
    SmscopeProcess smscope = record({"true"});
    EXPECT_EQ(smscope.finish(), 0);
    EXPECT_THAT(smscope.errors, mentions("Nothing was recorded", "no trace to write"));
    EXPECT_EQ(read_file(m_output), "old");
}

TEST_P(RecordCommand, WritesOtherFormats) {
    m_output = m_scratch / "t.csv";
    EXPECT_EQ(record(launchThen("")).finish(), 0);
    EXPECT_THAT(read_file(m_output), mentions("saxpy,2,0,"));
}

TEST_P(RecordCommand, RefusesBeforeRunningAnything) {
    const auto refusal = [&](std::vector<std::string> flags, int status) {
        SmscopeProcess smscope = record({"echo", "ran"}, std::move(flags));
        EXPECT_EQ(smscope.finish(), status);
        EXPECT_EQ(smscope.output, "");
        return smscope.errors;
    };
    EXPECT_THAT(refusal({"--kernel", "("}, 2), mentions("no regular expression"));
    EXPECT_THAT(refusal({"--dir", m_scratch / "absent"}, 1), mentions("no folder"));
    EXPECT_THAT(refusal({"--env", "CUDA_INJECTION64_PATH=other.so"}, 1), mentions("Another profiler"));
    m_output = m_scratch / "absent/t.smtrace";
    EXPECT_THAT(refusal({}, 1), mentions("absent"));
}

} // namespace
} // namespace smscope::test
