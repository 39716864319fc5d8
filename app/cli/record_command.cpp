#include "app/cli/command.h"
#include "app/cli/common_options.h"
#include "app/cli/output.h"
#include "app/cli/terminal.h"
#include "app/cli/terminal_io.h"
#include "core/base/file.h"
#include "core/formats/open.h"
#include "core/protocol/recording_summary.h"

namespace smscope {
namespace {

struct RecordArguments {
    std::string output;
    std::string via;
    RecordOptions options;
};

int recordHere(const RecordArguments& arguments) {
    // The agent writes no other format.
    if (arguments.output.ends_with(".smtrace")) {
        return record_on_terminal(arguments.options, arguments.output);
    }
    const TemporaryFolder folder;
    const std::filesystem::path recording = folder.path() / "recording.smtrace";
    const int status = record_on_terminal(arguments.options, recording);
    if (std::filesystem::exists(recording)) {
        const Progress progress = terminalProgress();
        writeRecording(open_trace({recording}), arguments.output, progress);
    }
    return status;
}

int recordElsewhere(const RecordArguments& arguments) {
    AgentLink link(arguments.via);
    Progress progress = terminalProgress();
    if (progress.on_step) {
        // While the program runs, its steps have no fraction, and a line about them would garble its output.
        progress.on_step = [&link, show = progress.on_step](double fraction, std::string_view stage) {
            if (fraction >= 0 || !link.is_connected()) {
                show(fraction, stage);
            }
        };
    }
    ProgramIo io = terminalIo();
    io.on_note = notePrinter();
    RecordedProgram recorded = record(link, arguments.options, io, progress);

    std::ranges::for_each(recorded.trace.notes, io.on_note);
    printRemark("smscope: " + recording_summary(recorded.trace));
    if (!recorded.trace.launches.empty()) {
        // The Ctrl+C that ended the program must not cancel this.
        writeRecording(std::move(recorded.trace), arguments.output, {});
    }
    return recorded.exit_status;
}

int runRecord(const RecordArguments& arguments) {
    checkOutputPath(arguments.output);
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
    addViaOption(*parser, arguments->via);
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
