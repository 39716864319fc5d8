#include "gpu/cuda/inject/session.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <stdexcept>

namespace smscope::inject {
namespace {

struct Session {
    std::string folder;
    spool::Settings settings;
};

std::atomic<spool::Writer*> current_writer = nullptr;
thread_local std::int64_t current_thread = 0;

const Session* load_session() {
    const char* folder = std::getenv(spool::folder_variable);
    if (folder == nullptr) {
        return nullptr;
    }
    auto* session = new Session{.folder = folder};
    const int file = open((session->folder + "/" + spool::settings_file).c_str(), O_RDONLY | O_CLOEXEC);
    const bool whole = read(file, &session->settings, sizeof(spool::Settings)) == sizeof(spool::Settings);
    close(file);
    if (!whole) {
        delete session;
        return nullptr;
    }
    pthread_atfork(nullptr, nullptr, [] {
        current_writer = nullptr;
        current_thread = 0;
    });
    return session;
}

const Session* session() {
    static const Session* const loaded = load_session();
    return loaded;
}

} // namespace

const spool::Settings* settings() {
    return session() != nullptr ? &session()->settings : nullptr;
}

spool::Writer& writer() {
    spool::Writer* existing = current_writer;
    if (existing != nullptr) {
        return *existing;
    }
    // No lock, which a fork could leave held. The loser of a race leaves an empty file.
    auto* created = new spool::Writer(session()->folder);
    if (current_writer.compare_exchange_strong(existing, created)) {
        return *created;
    }
    delete created;
    return *existing;
}

std::int64_t thread_id() {
    if (current_thread == 0) {
        current_thread = gettid();
    }
    return current_thread;
}

void start_thread(void* (*run)(void*), void* argument) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread{};
    const int status = pthread_create(&thread, nullptr, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (status != 0) {
        throw std::runtime_error("The recorder could not start its thread.");
    }
    pthread_setname_np(thread, "smscope");
    pthread_detach(thread);
}

} // namespace smscope::inject

/// The driver calls this from cuInit, in the library that CUDA_INJECTION64_PATH names.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
    using namespace smscope::inject;
    static std::atomic_flag started;
    if (settings() != nullptr && !started.test_and_set()) {
        writer();
        if (settings()->mode == smscope::spool::Mode::kernels) {
            guarded(start_kernel_recording);
        } else if constexpr (SMSCOPE_HAVE_SANITIZER) {
            guarded(start_block_recording);
        }
    }
    return 1;
}
