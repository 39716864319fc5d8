#include "core/base/unfinished_files.h"

#include <array>
#include <atomic>
#include <csignal>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace smscope {
namespace {

/// A handler may neither lock nor allocate. Files beyond this many at once go unlisted.
std::array<std::atomic<const char*>, 16> unfinished_paths;

void replace_unfinished_path(const char* old_path, const char* new_path) {
    for (std::atomic<const char*>& entry : unfinished_paths) {
        if (const char* expected = old_path; entry.compare_exchange_strong(expected, new_path)) {
            return;
        }
    }
}

} // namespace

void list_unfinished_file(const char* path) {
    replace_unfinished_path(nullptr, path);
}

void unlist_unfinished_file(const char* path) {
    replace_unfinished_path(path, nullptr);
}

void end_by_signal(int signal) {
    for (const std::atomic<const char*>& entry : unfinished_paths) {
        if (const char* path = entry.load()) {
            unlink(path);
        }
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void handle_requests_to_end(void (*handler)(int signal)) {
    std::signal(SIGINT, handler);
    std::signal(SIGTERM, handler);
#ifndef _WIN32
    if (std::signal(SIGHUP, handler) == SIG_IGN) {
        std::signal(SIGHUP, SIG_IGN);
    }
    // Unlike SIG_IGN, a handler is not inherited by the programs that we start.
    std::signal(SIGXFSZ, [](int) {});
#endif
}

} // namespace smscope
