#include "core/client/process/job_control.h"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <array>
#include <atomic>
#include <csignal>

namespace smscope {

#ifdef _WIN32

void BackgroundGroup::enter() {}
void BackgroundGroup::lend_terminal_if_wanted() {}
void BackgroundGroup::take_terminal_back() {}
void BackgroundGroup::leader_ended(int /*wait_status*/) {}
void BackgroundGroup::ask_to_stop() const {}
SignalForwarding::SignalForwarding(int /*child*/) {}
SignalForwarding::~SignalForwarding() = default;

bool is_death_by_signal(int /*wait_status*/) {
    return false;
}

#else

namespace {

constexpr std::array forwarded_signals{SIGINT, SIGQUIT, SIGTERM, SIGHUP};
std::array<struct sigaction, forwarded_signals.size()> actions_before_forwarding;
std::atomic<pid_t> forwarding_target = 0;

void forward_signal(int signal, siginfo_t* sender, void* /*context*/) {
    // What the terminal sent has reached the child too.
    if (sender->si_pid != 0) {
        kill(forwarding_target, signal);
    }
}

} // namespace

void BackgroundGroup::enter() {
    setpgid(0, 0);
}

void BackgroundGroup::lend_terminal_if_wanted() {
    siginfo_t stop{};
    if (waitid(P_PID, static_cast<id_t>(leader_), &stop, WSTOPPED | WNOHANG) != 0 || stop.si_pid == 0) {
        return;
    }
    const bool wants_terminal = stop.si_status == SIGTTIN || stop.si_status == SIGTTOU;
    if (wants_terminal && lent_terminal_ < 0) {
        lent_terminal_ = open("/dev/tty", O_RDWR | O_CLOEXEC);
        tcsetpgrp(lent_terminal_, leader_);
    }
    // This also undoes a Ctrl+Z at the prompt, of which the user's shell would never hear.
    if (lent_terminal_ >= 0) {
        kill(-leader_, SIGCONT);
    }
}

void BackgroundGroup::take_terminal_back() {
    if (lent_terminal_ < 0) {
        return;
    }
    // We are in the background now, where asking for the terminal would stop us.
    sigset_t stop_signal;
    sigset_t blocked_before;
    sigemptyset(&stop_signal);
    sigaddset(&stop_signal, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &stop_signal, &blocked_before);
    tcsetpgrp(lent_terminal_, getpgrp());
    pthread_sigmask(SIG_SETMASK, &blocked_before, nullptr);
    close(lent_terminal_);
    lent_terminal_ = -1;
}

void BackgroundGroup::leader_ended(int wait_status) {
    const bool had_terminal = lent_terminal_ >= 0;
    take_terminal_back();
    if (had_terminal && WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGINT) {
        std::raise(SIGINT);
    }
}

void BackgroundGroup::ask_to_stop() const {
    kill(-leader_, SIGTERM);
    kill(-leader_, SIGCONT);
}

SignalForwarding::SignalForwarding(int child) {
    forwarding_target = child;
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action.sa_sigaction = forward_signal;
    for (size_t i = 0; i < forwarded_signals.size(); ++i) {
        sigaction(forwarded_signals[i], &action, &actions_before_forwarding[i]);
    }
}

SignalForwarding::~SignalForwarding() {
    for (size_t i = 0; i < forwarded_signals.size(); ++i) {
        sigaction(forwarded_signals[i], &actions_before_forwarding[i], nullptr);
    }
}

void keep_from_children(int descriptor) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

bool is_death_by_signal(int wait_status) {
    return WIFSIGNALED(wait_status);
}

#endif

} // namespace smscope
