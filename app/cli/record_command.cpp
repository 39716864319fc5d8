#include "app/cli/command.h"
#include "app/cli/knob_options.h"
#include "app/cli/output.h"
#include "app/cli/terminal_io.h"
#include "core/base/file.h"
#include "core/protocol/recording_summary.h"
#include "core/trace/trace_file.h"

#include <set>

namespace smscope {
namespace {

struct RecordArguments {
    std::string output;
    std::string via;
    RecordOptions options;
};

int recordHere(const RecordArguments& arguments) {
    if (arguments.output.ends_with(".smtrace")) {
        return record_on_terminal(arguments.options, arguments.output);
    }
    TemporaryFolder scratch;
    const std::string recording = (scratch.path() / "recording.smtrace").string();
    const int status = record_on_terminal(arguments.options, recording);
    if (std::filesystem::exists(recording)) {
        try {
            const Progress progress = terminalProgress();
            writeOutput(load_trace(recording, progress), arguments.output, progress);
        } catch (const Error& error) {
            scratch.keep();
            fail(error.kind(), "{} The recording is kept as {}.", error.what(), recording);
        }
    }
    return status;
}

int recordElsewhere(const RecordArguments& arguments) {
    AgentLink link(arguments.via);
    const Progress progress = terminalProgress();
    // While the program runs, a progress line would garble its output.
    const auto step = [&](double fraction, std::string_view stage) {
        if (progress.on_step && (fraction >= 0 || !link.is_connected())) {
            progress.on_step(fraction, stage);
        }
    };
    // The agent's early warnings are among the trace's notes too.
    std::set<std::string> told;
    ProgramIo io = terminalIo();
    io.on_output = [&told, write = io.on_output](int stream, std::string_view bytes) {
        if (stream == 2 && bytes.starts_with("smscope: ")) {
            told.emplace(bytes);
        }
        write(stream, bytes);
    };
    RecordedProgram recorded = record(link, arguments.options, io, {progress.is_cancelled, step});
    for (const std::string& sentence : recording_report(recorded.trace, Voice::command_line)) {
        if (const std::string line = fmt::format("smscope: {}\n", sentence); !told.contains(line)) {
            std::fputs(line.c_str(), stderr);
        }
    }
    if (!recorded.trace.launches.empty()) {
        writeOutput(std::move(recorded.trace), arguments.output, {});
    }
    return recorded.exit_status;
}

int runRecord(const RecordArguments& arguments) {
    checkOutputPath(arguments.output);
    {
        // Better to learn now than after the run that the file cannot be written.
        const AtomicFile trial(arguments.output);
    }
    return arguments.via.empty() ? recordHere(arguments) : recordElsewhere(arguments);
}

} // namespace

Command addRecordCommand(CLI::App& app) {
    const auto arguments = std::make_shared<RecordArguments>();
    CLI::App* parser = app.add_subcommand("record", "Trace an unchanged CUDA program");
    parser->positionals_at_end();
    parser->add_option("PROGRAM", arguments->options.command, "The program and its arguments, after --")
        ->type_name("")
        ->required();
    addOutputOption(*parser, arguments->output);
    parser->add_option("--via", arguments->via, "A command that reaches the GPU's machine: 'ssh host'")
        ->type_name("PREFIX");
    for (const RecordFlag& flag : record_flags()) {
        const auto set = [arguments, flag](const std::string& value) {
            set_record_flag(arguments->options, flag.name, value);
        };
        if (flag.value.empty()) {
            parser->add_flag_callback(std::string(flag.name), [set] { set({}); }, std::string(flag.help));
        } else {
            parser->add_option_function<std::string>(std::string(flag.name), set, std::string(flag.help))
                ->trigger_on_parse()
                ->type_name(std::string(flag.value));
        }
    }
    parser->footer("Examples:\n"
                   "  smscope record -o t.smtrace -- python train.py\n"
                   "  smscope record -o gemm.png --kernel gemm --skip 10 --count 1 -- ./bench\n"
                   "  smscope record -o t.smtrace --via 'ssh host' --dir work -- python train.py");
    return {parser, [arguments] { return runRecord(*arguments); }, &arguments->options.command};
}

} // namespace smscope
