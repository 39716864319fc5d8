#include "core/client/process/process.h"
#include "tests/support/error_message.h"

#include <gtest/gtest.h>
#include <unistd.h>

namespace smscope::test {
namespace {

std::string output_of(Process& process) {
    while (!process.is_finished()) {
        process.wait(std::chrono::milliseconds(20));
    }
    return process.take_output();
}

TEST(ChildProcess, GetsItsArgumentsAndVariablesAsTheyAre) {
    Process process(
        {"sh", "-c", R"(printf '<%s>' "$@" "$WORD"; echo oops >&2; exit 3)", "sh", "a  b", "", "\"c\""},
        {{"WORD", "x:y z"}});
    EXPECT_EQ(output_of(process), "<a  b><><\"c\"><x:y z>");
    EXPECT_EQ(process.take_errors(), "oops\n");
    EXPECT_EQ(process.ending().description(), "exited with status 3");
}

TEST(ChildProcess, TakesMoreThanAPipeHoldsWhileItAnswers) {
    const std::string bytes(3'000'000, 'x');
    Process process({"cat"});
    // Had this one inherited the first one's input, that would never end.
    const Process bystander({"cat"});
    process.write(bytes);
    process.write("end");
    process.close_input();
    EXPECT_TRUE(output_of(process) == bytes + "end");
    EXPECT_TRUE(process.ending().succeeded());
}

TEST(ChildProcess, MayBeWrittenToAfterItsDeath) {
    Process process({"sh", "-c", "kill -KILL $$"});
    output_of(process);
    process.write("too late");
    process.wait(std::chrono::milliseconds(1));
    EXPECT_EQ(process.ending().description(), "was killed");
}

TEST(ChildProcess, IsOutsideTheGroupThatCtrlCReaches) {
    Process process({"sh", "-c", "echo $$; exec cat"});
    std::string pid;
    while (pid.empty()) {
        process.wait(std::chrono::milliseconds(20));
        pid = process.take_output();
    }
    EXPECT_EQ(getpgid(std::stoi(pid)), std::stoi(pid));
}

TEST(ChildProcess, ThatCannotStartIsNamedWithTheCause) {
    EXPECT_THAT(error_message([] { const Process process({"no-such-program"}); }),
                mentions("no-such-program", "PATH"));
    EXPECT_THAT(error_message([] { const Process process({"./README.md"}); }),
                mentions("README.md", "Permission denied"));
}

} // namespace
} // namespace smscope::test
