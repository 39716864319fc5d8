#include "app/cli/terminal.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/unfinished_files.h"
#include "core/text/note_lines.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <memory>
#include <set>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

namespace smscope {
namespace {

std::atomic<bool> cancelRequested{false};

void requestCancel(int signal) {
    cancelRequested = true;
    // Not so for SIGHUP, which one closing terminal may send twice: through the shell, and by itself.
    if (signal == SIGINT || signal == SIGTERM) {
        std::signal(signal, end_by_signal);
    }
}

void writeToStderr(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
}

[[noreturn]] void failToPrint() {
    const std::error_code cause(errno, std::generic_category());
#ifndef _WIN32
    // A reader such as `head` has had enough. Like other programs, we then end without a word.
    if (cause == std::errc::broken_pipe) {
        end_by_signal(SIGPIPE);
    }
#endif
    fail(ErrorKind::io, "Cannot write the output: {}.", cause.message());
}

void writeToStdout(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
        failToPrint();
    }
}

/// JSON escapes only the controls of ASCII. This gives every other letter that is not printable its \u form.
std::string withAllControlsEscaped(std::string_view json) {
    const auto isPlainAscii = [](unsigned char byte) { return byte < 0x7F; };
    std::string escaped;
    for (;;) {
        const auto plain = static_cast<size_t>(std::ranges::find_if_not(json, isPlainAscii) - json.begin());
        escaped += json.substr(0, plain);
        if (plain == json.size()) {
            return escaped;
        }
        // In UTF-8, a letter has as many bytes as its first has leading ones.
        const int bytes = std::max(1, std::countl_one(static_cast<unsigned char>(json[plain])));
        const std::string_view letter = json.substr(plain, static_cast<size_t>(bytes));
        if (printable(letter) == letter) {
            escaped += letter;
        } else {
            const std::string quoted = Json(letter).dump(-1, ' ', /*ensure_ascii=*/true);
            escaped += quoted.substr(1, quoted.size() - 2);
        }
        json.remove_prefix(plain + letter.size());
    }
}

/// One line on stderr, redrawn in place and wiped when the work ends.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() {
        if (m_shown) {
            writeToStderr(wipeLine);
        }
    }

    void show(double fraction, std::string_view stage) {
        const auto now = std::chrono::steady_clock::now();
        if (now < m_due) {
            return;
        }
        m_due = now + std::chrono::milliseconds(100);
        m_shown = true;
        const std::string amount = fraction < 0 ? "..." : fmt::format(" {:.0f}%", 100 * fraction);
        // The cursor goes back to the start, so that whatever is printed next covers the line.
        writeToStderr(fmt::format("{}{}{}\r", wipeLine, printable(stage), amount));
    }

private:
    static constexpr std::string_view wipeLine = "\033[K";
    std::chrono::steady_clock::time_point m_due =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    bool m_shown = false;
};

} // namespace

void prepareStandardStreams() {
#ifndef _WIN32
    // The next file to be opened would take a closed stream's number, and get what is printed. This
    // stand-in reads as empty, and still refuses to be written.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
    // Unlike SIG_IGN, a handler is not inherited by a recorded program.
    std::signal(SIGPIPE, [](int) {});
#endif
}

void printResult(std::string_view text) {
    writeToStdout(printable_lines(text));
}

void printJson(std::string_view json) {
    writeToStdout(withAllControlsEscaped(json));
}

void flushResult() {
    if (std::fflush(stdout) != 0) {
        failToPrint();
    }
}

void printRemark(std::string_view line) {
    writeToStderr(printable_lines(line) + '\n');
}

void printRemarks(const std::vector<std::string>& lines) {
    std::ranges::for_each(lines, printRemark);
}

void printNotes(const Trace& trace) {
    printRemarks(note_lines(trace, Voice::command_line));
}

void printError(const Error& error) {
    printRemark("smscope: " + worded(error, Voice::command_line));
}

std::function<void(const Note&)> notePrinter() {
    return [printed = std::make_shared<std::set<Note>>()](const Note& note) {
        if (printed->insert(note).second) {
            printRemark("smscope: " + worded(note, Voice::command_line));
        }
    };
}

std::string readStandardInput() {
    if (std::feof(stdin) != 0) {
        fail(ErrorKind::usage, "Only one input can be - for stdin. Name a file for the other.");
    }
    std::string bytes;
    std::array<char, 65536> piece{};
    while (const size_t size = std::fread(piece.data(), 1, piece.size(), stdin)) {
        bytes.append(piece.data(), size);
    }
    return bytes;
}

Progress terminalProgress() {
    handle_requests_to_end(requestCancel);
    Progress progress{.is_cancelled = [] { return cancelRequested.load(); }};
    if (isatty(fileno(stderr)) != 0) {
        const auto line = std::make_shared<ProgressLine>();
        progress.on_step = [line](double fraction, std::string_view stage) { line->show(fraction, stage); };
    }
    return progress;
}

} // namespace smscope
