#pragma once

#include "gpu/record/spool/writer.h"

#include <exception>
#include <string>
#include <utility>

// The library that `smscope record` injects into a program. It must never change what the program
// computes, prints or returns: whatever goes wrong becomes a note in the trace. Nothing is torn down at
// exit, since the program's other threads may still be calling in.
namespace smscope::inject {

/// Null in a process that is not being recorded.
const spool::Settings* settings();

/// This process's files; a forked child gets its own. Needs settings().
spool::Writer& writer();

std::int64_t thread_id();

/// True on a thread while the recorder itself calls CUDA, whose callbacks are then ignored.
inline thread_local bool is_own_call = false;
inline thread_local bool is_loading_own_code = false;

/// Sets a flag until the end of the scope.
class FlagScope {
public:
    explicit FlagScope(bool& flag) : flag_(flag), before_(std::exchange(flag, true)) {}
    ~FlagScope() { flag_ = before_; }
    FlagScope(const FlagScope&) = delete;
    FlagScope& operator=(const FlagScope&) = delete;

private:
    bool& flag_;
    bool before_;
};

/// Runs `work`, and keeps its failure from the program.
template <typename Work>
void guarded(const Work& work) noexcept {
    try {
        work();
    } catch (const std::exception& error) {
        writer().note(NoteCode::recorder_failed, error.what());
    }
}

/// Starts a detached thread that takes none of the program's signals.
void start_thread(void* (*run)(void*), void* argument);

void start_block_recording();
void start_kernel_recording();

} // namespace smscope::inject
