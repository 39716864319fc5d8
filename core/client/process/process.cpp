// Boost.Process starts the child, and Asio moves its bytes. No thread is involved: transfers advance only
// inside wait(). Each call reads at most one piece from each pipe, so a child that writes faster than we
// read is held back by its pipe.

#include "core/client/process/process.h"

#include "core/base/error.h"
#include "core/client/process/job_control.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/version.hpp>

// Boost 1.86 gave this interface a folder and a namespace of its own.
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/async_pipe.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/env.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/search_path.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/async_pipe.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>
namespace bp = boost::process;
#endif

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <utility>

namespace smscope {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

/// Held from the making of a child's pipes until it has started, so that no other child inherits them.
std::mutex starting_a_child;

template <typename... Settings>
bp::child start_child(const CommandLine& command, Settings&&... settings) {
    boost::filesystem::path program = command.at(0);
    if (!program.has_parent_path()) {
        program = bp::search_path(program);
    }
    if (program.empty()) {
        fail(ErrorKind::link, "Cannot start {}: there is no such program on the PATH.", command.front());
    }
    std::error_code failure;
    bp::child child(bp::exe = program, bp::args = CommandLine(command.begin() + 1, command.end()),
                    std::forward<Settings>(settings)..., failure);
    if (failure) {
        fail(ErrorKind::link, "Cannot start {}: {}.", command.front(), failure.message());
    }
    return child;
}

ProcessEnding ending_of(const bp::child& child) {
    if (is_death_by_signal(child.native_exit_code())) {
        return {.killed = true};
    }
    return {.exit_status = child.exit_code()};
}

struct InBackgroundGroup : bp::extend::handler {
    /// Boost calls this in the child, on POSIX systems only.
    template <typename Executor>
    void on_exec_setup(Executor& /*executor*/) const {
        BackgroundGroup::enter();
    }
};

} // namespace

/// A pipe that no other child inherits.
struct PrivatePipe : bp::async_pipe {
    explicit PrivatePipe(asio::io_context& io) : bp::async_pipe(io) {
#ifndef _WIN32
        keep_from_children(native_source());
        keep_from_children(native_sink());
#endif
    }
};

/// The child's stdout or stderr.
struct IncomingPipe {
    explicit IncomingPipe(asio::io_context& io) : pipe(io) {}

    void start_reading() {
        if (reading || closed) {
            return;
        }
        reading = true;
        pipe.async_read_some(asio::buffer(piece), [this](boost::system::error_code error, size_t size) {
            received.append(piece.data(), size);
            reading = false;
            closed = error.failed();
        });
    }

    PrivatePipe pipe;
    std::array<char, 65536> piece{};
    std::string received;
    bool reading = false;
    bool closed = false;
};

/// The child's stdin. We keep its reading end open too, so that writing to a dead child raises no SIGPIPE.
struct OutgoingPipe {
    explicit OutgoingPipe(asio::io_context& io) : pipe(io) {}

    void keep_writing() {
        if (writing) {
            return;
        }
        if (unwritten.empty()) {
            batch = std::exchange(queued, {});
            unwritten = batch;
        }
        if (!unwritten.empty()) {
            writing = true;
            pipe.async_write_some(asio::buffer(unwritten.data(), unwritten.size()),
                                  [this](boost::system::error_code error, size_t size) {
                                      unwritten.remove_prefix(error ? unwritten.size() : size);
                                      writing = false;
                                      keep_writing();
                                  });
        } else if (closing) {
            pipe.close();
        }
    }

    PrivatePipe pipe;
    std::string batch;          ///< Must stay in place while Asio writes from it.
    std::string_view unwritten; ///< The rest of `batch`.
    std::string queued;         ///< The next batch.
    bool writing = false;
    bool closing = false;
};

std::string ProcessEnding::description() const {
    return killed ? "was killed" : fmt::format("exited with status {}", exit_status);
}

struct Process::State {
    asio::io_context io;
    /// Without this, `io` would stop for good once no transfer is pending.
    asio::executor_work_guard<asio::io_context::executor_type> keep_going{io.get_executor()};
    OutgoingPipe input{io};
    IncomingPipe output{io};
    IncomingPipe errors{io};
    bp::child child;
    std::optional<BackgroundGroup> group;
    bool finished = false;
};

Process::Process(const CommandLine& command, const std::map<std::string, std::string>& variables) {
    bp::environment environment = boost::this_process::environment();
    for (const auto& [name, value] : variables) {
        environment[name] = value;
    }
    const std::scoped_lock lock(starting_a_child);
    state_ = std::make_unique<State>();
    // Boost closes the reading end of the pipe that it is given, so it gets a copy.
    auto input = static_cast<bp::pipe>(state_->input.pipe);
    bp::async_pipe& output = state_->output.pipe;
    bp::async_pipe& errors = state_->errors.pipe;
    state_->child = start_child(command, environment, (bp::std_in < input), (bp::std_out > output),
                                (bp::std_err > errors), InBackgroundGroup());
    state_->group.emplace(static_cast<int>(state_->child.id()));
}

Process::~Process() {
    try {
        close_input();
        const auto deadline = std::chrono::steady_clock::now() + 2s;
        while (is_running() && std::chrono::steady_clock::now() < deadline) {
            wait(20ms);
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): bp::child kills what still runs.
    }
}

void Process::write(std::string_view bytes) {
    state_->input.queued.append(bytes);
    state_->input.keep_writing();
}

size_t Process::unwritten_bytes() const {
    return state_->input.unwritten.size() + state_->input.queued.size();
}

void Process::close_input() {
    state_->input.closing = true;
    state_->input.keep_writing();
}

void Process::wait(std::chrono::milliseconds patience) {
    State& state = *state_;
    // Asked before reading, so that nothing can be written after the read that we take for the last.
    const bool running = is_running();
    state.output.start_reading();
    state.errors.start_reading();
    size_t transfers = state.io.poll();
    if (running && transfers == 0) {
        // An exit wakes nobody, but it is near once the output has closed.
        transfers = state.io.run_one_for(state.output.closed ? std::min(patience, 2ms) : patience);
    }
    state.finished = !running && transfers == 0;

    // ssh may need the terminal to ask for a password. It is taken back once the agent speaks.
    if (!running) {
        state.group->leader_ended(state.child.native_exit_code());
    } else if (!state.output.received.empty()) {
        state.group->take_terminal_back();
    } else if (transfers == 0) {
        state.group->lend_terminal_if_wanted();
    }
}

std::string Process::take_output() {
    return std::exchange(state_->output.received, {});
}

std::string Process::take_errors() {
    return std::exchange(state_->errors.received, {});
}

bool Process::is_running() {
    std::error_code reaped_elsewhere;
    return state_->child.running(reaped_elsewhere);
}

bool Process::is_finished() const {
    return state_->finished;
}

ProcessEnding Process::ending() const {
    return ending_of(state_->child);
}

void Process::ask_to_stop() {
    if (is_running()) {
        state_->group->ask_to_stop();
    }
}

ProcessEnding run_in_foreground(const CommandLine& command) {
    std::unique_lock lock(starting_a_child);
    bp::child child = start_child(command);
    lock.unlock();
    const SignalForwarding forwarding(static_cast<int>(child.id()));
    child.wait();
    return ending_of(child);
}

std::filesystem::path own_program_path() {
    return boost::dll::program_location().native();
}

} // namespace smscope
