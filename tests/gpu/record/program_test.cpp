#include "core/base/file.h"
#include "gpu/record/program.h"
#include "gpu/system/shared_library.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_directory.h"

namespace smscope::test {
namespace {

std::string all_output_of(const ProgramSpec& spec) {
    std::string printed;
    run_on_pipes(spec, {.on_output = [&](int, std::string_view bytes) { printed += bytes; },
                        .next_input = [] { return std::optional(std::string()); },
                        .wants_stop = [] { return false; }});
    return printed;
}

TEST(RecordedProgram, IsFoundInThePathThatItIsGiven) {
    const ScratchDirectory folder;
    const std::filesystem::path own_echo = folder.path() / "venv/echo";
    std::filesystem::create_directory(own_echo.parent_path());
    write_file(own_echo, "#!/bin/sh\necho its own\n");
    std::filesystem::permissions(own_echo, std::filesystem::perms::owner_all);

    ProgramSpec spec{.command = {"echo", "the system's"}, .directory = folder.path()};
    EXPECT_EQ(all_output_of(spec), "the system's\n");
    spec.environment = {"PATH=/bin", "PATH=absent:venv:/bin"};
    EXPECT_EQ(all_output_of(spec), "its own\n");
    spec.environment = {"PATH=absent"};
    EXPECT_THAT(error_message([&] { all_output_of(spec); }), mentions("'echo'", "PATH=absent"));
}

TEST(RecordedProgram, TheAgentRefusesItInSmscopesName) {
    const ScratchDirectory folder;
    const std::string agent = executable_path().parent_path() / "smscope-agent";
    EXPECT_THAT(all_output_of({.command = {agent, "record", "-o", folder / "t.smtrace", "--kernel", "(", "--",
                                           "true"}}),
                testing::StartsWith("smscope: "));
}

} // namespace
} // namespace smscope::test
