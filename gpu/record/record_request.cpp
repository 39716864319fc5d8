#include "gpu/record/record_request.h"

#include "core/base/file.h"
#include "core/base/rescue.h"
#include "core/base/text.h"
#include "core/protocol/recording_summary.h"
#include "core/trace/trace_file.h"
#include "gpu/record/recorder.h"

#include <chrono>
#include <csignal>
#include <deque>
#include <set>

namespace smscope {
namespace {

/// The client's side of a program that runs here.
class RemoteUser {
public:
    explicit RemoteUser(Channel& channel) : channel_(channel) {}

    ProgramEnd run(const ProgramSpec& spec, bool is_baseline) {
        const auto send_output = [&](int stream, std::string_view bytes) {
            if (!is_baseline) {
                channel_.send(stream == 1 ? FrameType::stdout_data : FrameType::stderr_data, bytes);
            }
        };
        const auto input = [&] { return is_baseline ? std::optional(std::string()) : next_input(); };
        return run_on_pipes(spec, {send_output, input, [&] { return wants_stop(); }});
    }

    void report(double fraction, std::string_view stage) {
        const auto now = std::chrono::steady_clock::now();
        if (fraction < 0 || now - last_report_ > std::chrono::milliseconds(100)) {
            last_report_ = now;
            channel_.send_progress(fraction, stage);
        }
    }

    /// Whether the client says, before the link ends, that it has everything.
    bool confirms_receipt() {
        while (!received_ && !channel_.closed()) {
            listen(100);
        }
        return received_;
    }

private:
    void listen(int timeout_ms) {
        // What follows the receipt is the client's next request, which is not ours to read.
        while (!received_) {
            auto frame = channel_.receive(std::exchange(timeout_ms, 0));
            if (!frame) {
                return;
            }
            if (frame->request != channel_.request()) {
                continue;
            }
            cancelled_ = cancelled_ || frame->type == FrameType::cancel;
            received_ = received_ || frame->type == FrameType::result;
            if (frame->type == FrameType::stdin_data) {
                input_.push_back(std::move(frame->payload));
            }
        }
    }

    bool wants_stop() {
        listen(0);
        return cancelled_ || channel_.closed();
    }

    std::optional<std::string> next_input() {
        listen(0);
        if (input_.empty()) {
            return std::nullopt;
        }
        std::string bytes = std::move(input_.front());
        input_.pop_front();
        // The client sends the next piece only now, so a program that reads slowly holds its source back.
        channel_.send(FrameType::stdin_data, "");
        return bytes;
    }

    Channel& channel_;
    std::deque<std::string> input_;
    bool cancelled_ = false;
    bool received_ = false;
    std::chrono::steady_clock::time_point last_report_;
};

void keep_for_later(const Trace& trace, const std::string& name) {
    const char* home = std::getenv("HOME");
    const auto folder = std::filesystem::path(home != nullptr ? home : ".") / rescued_recordings_folder;
    std::filesystem::create_directories(folder);
    save_trace(trace, folder / std::filesystem::path(name).filename());
}

void print_record_help() {
    fmt::print("Usage: smscope-agent record -o OUT.smtrace [OPTIONS] -- PROGRAM ARGS...\n\n");
    for (const RecordFlag& flag : record_flags()) {
        fmt::print("  {:<20}{}\n", fmt::format("{} {}", flag.name, flag.value), flag.help);
    }
}

} // namespace

void serve_record(const Json& request, Channel& channel, const RecordingVendor& vendor) {
    const RecordOptions options =
        parse_record_arguments(request.at("arguments").get<std::vector<std::string>>());
    // A dropped link must stop the program in good order, not kill us with its trace unsaved.
    std::signal(SIGHUP, [](int) {});
    RemoteUser user(channel);
    const RecordedRun run = record_program(
        options, vendor,
        {[&](const ProgramSpec& spec, bool is_baseline) { return user.run(spec, is_baseline); },
         [&](const Note& note) { channel.send_json(FrameType::note, note); },
         {{}, [&](double fraction, std::string_view stage) { user.report(fraction, stage); }}});
    user.report(-1, "Sending the trace");
    channel.send_trace(run.trace);
    channel.send_json(FrameType::result, {{"exit_status", run.end.exit_status}});
    if (!user.confirms_receipt() && !run.trace.launches.empty()) {
        keep_for_later(run.trace, request.value("rescue_name", "recording.smtrace"));
    }
}

int record_main(const std::vector<std::string>& args, const RecordingVendor& vendor) {
    if (!args.empty() && (args.front() == "--help" || args.front() == "-h")) {
        print_record_help();
        return 0;
    }
    std::string output;
    const RecordOptions options = parse_record_arguments(args, &output);
    if (!output.ends_with(".smtrace")) {
        fail(ErrorKind::usage,
             "Name the trace to write, as in: -o run.smtrace. smscope converts it to other formats.");
    }
    check_writable(output);
    const auto say = [](std::string_view sentence) {
        std::fputs(fmt::format("smscope: {}\n", printable_lines(sentence)).c_str(), stderr);
    };
    std::set<Note> told;
    const auto tell = [&](const Note& note) {
        if (told.insert(note).second) {
            say(worded(note, Voice::command_line));
        }
    };
    // A second Ctrl+C, meant for a program that was slow to leave, must not cost the trace.
    const auto run_program = [](const ProgramSpec& spec, bool is_baseline) {
        std::signal(SIGINT, SIG_IGN);
        return run_on_terminal(spec, is_baseline);
    };
    const RecordedRun run = record_program(options, vendor, {run_program, tell, {}});
    if (!run.trace.launches.empty()) {
        const auto save_as = [&](const std::filesystem::path& path) { save_trace(run.trace, path); };
        save_or_rescue([&] { save_as(output); }, "recording.smtrace", save_as);
    }
    std::ranges::for_each(run.trace.notes, tell);
    say(recording_summary(run.trace));
    return run.end.exit_status;
}

} // namespace smscope
