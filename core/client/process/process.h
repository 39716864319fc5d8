#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace smscope {

/// A program and its arguments. A program without a folder is looked for on the PATH.
using CommandLine = std::vector<std::string>;

struct ProcessEnding {
    int exit_status = 0;
    bool killed = false; ///< By a signal; there is then no exit status.

    [[nodiscard]] bool succeeded() const { return !killed && exit_status == 0; }
    /// "exited with status 255" or "was killed"
    [[nodiscard]] std::string description() const;
};

/// A child process on three pipes, which Ctrl+C in the terminal does not reach: what that stops is for us
/// to decide. Nothing here blocks for longer than it is told to. Use it from one thread at a time.
class Process {
public:
    /// `variables` are set on top of our own environment.
    explicit Process(const CommandLine& command, const std::map<std::string, std::string>& variables = {});
    /// Closes the input, allows the process two seconds to leave, and then kills it.
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    /// What the pipe does not take at once goes during later calls of wait().
    void write(std::string_view bytes);
    [[nodiscard]] size_t unwritten_bytes() const;
    /// Takes effect once everything is written.
    void close_input();

    /// Moves bytes both ways. Returns when some have moved, or after `patience`.
    void wait(std::chrono::milliseconds patience);
    /// What has come on stdout, or stderr, since the last call.
    std::string take_output();
    std::string take_errors();

    [[nodiscard]] bool is_running();
    /// Whether wait() has found the process gone, and all that it wrote read.
    [[nodiscard]] bool is_finished() const;
    /// Needs a process that no longer runs.
    [[nodiscard]] ProcessEnding ending() const;
    /// For a process that would not notice the end of its input, such as one that waits in a queue.
    void ask_to_stop();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Runs a command to its end on our own streams and terminal. Meanwhile we outlive the signals that would
/// end a program, and pass them on.
ProcessEnding run_in_foreground(const CommandLine& command);

/// The file of the running program.
std::filesystem::path own_program_path();

} // namespace smscope
