#include "gpu/agent/worker_process.h"

#include "gpu/agent/worker.h"
#include "gpu/system/shared_library.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

namespace smscope {

WorkerProcess::WorkerProcess() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        fail(ErrorKind::link, "The agent cannot start its worker: {}.", std::strerror(errno));
    }
    const std::string program = executable_path();
    pid_ = fork();
    if (pid_ == 0) {
        // A kernel that never ends must not outlive an agent that was killed.
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDIN_FILENO);
        // A kernel's printf must not land among the client's frames.
        dup2(STDERR_FILENO, STDOUT_FILENO);
        execl("/proc/self/exe", program.c_str(), worker_flag, nullptr);
        _exit(127);
    }
    const int cause = errno;
    close(ends[1]);
    socket_ = ends[0];
    if (pid_ < 0) {
        close(socket_);
        fail(ErrorKind::link, "The agent cannot start its worker: {}.", std::strerror(cause));
    }
    channel_ = Channel(socket_, socket_);
}

WorkerProcess::~WorkerProcess() {
    stop();
    close(socket_);
}

std::string WorkerProcess::stop() {
    int status = 0;
    if (const pid_t pid = std::exchange(pid_, -1); pid > 0) {
        kill(pid, SIGKILL);
        while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
        }
    }
    return WIFSIGNALED(status)
               ? fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
               : fmt::format("exited with status {}", WEXITSTATUS(status));
}

} // namespace smscope
