#include "app/cli/cli.h"

#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/base/version.h"

#include <QCoreApplication>

#include <iostream>
#include <span>

namespace smscope {
namespace {

constexpr const char* topLevelExamples = R"(Examples:
  smscope                                          the window
  smscope occupancy --block 128 --smem 44000       why only 5 blocks fit
  smscope simulate --grid 1057 -o tail.png         predict, with no GPU
  smscope run --workload gemm -o gemm.png          measure
  smscope record -o t.smtrace -- python train.py   trace any CUDA program
  smscope report t.smtrace                         what is slow, and what to try

`smscope COMMAND --help` describes each command.)";

/// "smscope simulat" would otherwise be taken for a file to open.
void rejectMisspeltCommand(const std::vector<Command>& commands, const std::string& word) {
    std::vector<std::string> names;
    names.reserve(commands.size());
    for (const Command& command : commands) {
        names.push_back(command.parser->get_name());
    }
    std::error_code unreadable;
    if (word.find_first_of("-./\\") == std::string::npos && std::ranges::find(names, word) == names.end() &&
        !std::filesystem::exists(word, unreadable)) {
        fail(ErrorKind::usage, "'{}' is neither a command nor a file.{} See `smscope --help`.", word,
             suggestion(word, names));
    }
}

/// What is wrong with the arguments, the option that was probably meant, and where to read more.
std::string describeUsageError(const CLI::App* top, const CLI::Error& error) {
    const CLI::App* command = top;
    std::string path = top->get_name();
    while (!command->get_subcommands().empty()) {
        command = command->get_subcommands().front();
        path += " " + command->get_name();
    }
    std::vector<std::string> options;
    for (const CLI::Option* option : command->get_options()) {
        for (const std::string& name : option->get_lnames()) {
            options.push_back("--" + name);
        }
    }
    for (const std::string& word : top->remaining(true)) {
        if (word.starts_with("--") && word != "--") {
            const std::string name = word.substr(0, word.find('='));
            return fmt::format("smscope: There is no option {}.{} See `{} --help`.\n", name,
                               suggestion(name, options), path);
        }
    }
    return fmt::format("smscope: {}. See `{} --help`.\n", error.what(), path);
}

/// CLI11 reads a word such as "[1,2]" as a list. A program's arguments must arrive as they were typed.
void restoreProgram(const Command& command, std::span<char*> words) {
    if (command.program == nullptr || command.program->empty()) {
        return;
    }
    const auto dashes = std::ranges::find(words, std::string_view("--"));
    if (words.end() - dashes > 1 && command.program->front() == dashes[1]) {
        command.program->assign(dashes + 1, words.end());
    }
}

void rejectOverwritingAnInput(const CLI::App& command) {
    const CLI::Option* outputs = command.get_option_no_throw("--output");
    if (outputs == nullptr) {
        return;
    }
    for (const CLI::Option* option : command.get_options()) {
        const std::string name = option->get_name();
        if (!option->get_positional() && name != "--replay" && name != "--device" &&
            !name.starts_with("--scenario")) {
            continue;
        }
        for (const std::string& input : option->results()) {
            for (const std::string& output : outputs->results()) {
                if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
                    fail(ErrorKind::usage, "Writing {} would replace the input {}. Choose another name.",
                         output, input);
                }
            }
        }
    }
}

int parseAndRun(int argc, char** argv) {
    CLI::App app("smscope shows which GPU thread block ran on which SM, and when.", "smscope");
    app.set_version_flag("--version", fmt::format("smscope {}", version()));
    app.require_subcommand(0, 1);
    app.failure_message(describeUsageError);
    std::vector<Command> commands;
    for (const auto add : {addDevicesCommand, addOccupancyCommand, addSimulateCommand, addRunCommand,
                           addRecordCommand, addSweepCommand, addValidateCommand, addReportCommand,
                           addCompareCommand, addExportCommand, addAgentCommand}) {
        commands.push_back(add(app));
    }
    const Command window = addWindowCommand(app);
    app.footer(topLevelExamples);
    if (argc == 2 && std::string_view(argv[1]) == "help") {
        std::cout << app.help();
        return 0;
    }
    if (argc > 1) {
        rejectMisspeltCommand(commands, argv[1]);
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    const auto chosen =
        std::ranges::find_if(commands, [](const Command& command) { return command.parser->parsed(); });
    if (chosen == commands.end()) {
        return window.run();
    }
    rejectOverwritingAnInput(*chosen->parser);
    restoreProgram(*chosen, {argv, argv + argc});
    return chosen->run();
}

} // namespace

int runCommandLine(int argc, char** argv) {
    int status = 1;
    try {
        status = parseAndRun(argc, argv);
    } catch (const Error& error) {
        std::cerr << "smscope: " << worded(error, Voice::command_line) << '\n';
        status = error.kind() == ErrorKind::usage ? 2 : 1;
    } catch (const std::bad_alloc&) {
        std::cerr << "smscope: Out of memory.\n";
    } catch (const std::exception& error) {
        std::cerr << "smscope: " << error.what() << '\n';
    }
    delete QCoreApplication::instance();
    if (std::fflush(stdout) != 0 && status == 0) {
        std::perror("smscope: Cannot write the output");
        return 1;
    }
    return status;
}

} // namespace smscope
