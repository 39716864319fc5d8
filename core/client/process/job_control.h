#pragma once

// What a shell does for its jobs, and Boost.Process does not. On Windows these do nothing.
namespace smscope {

/// A child that leads a process group of its own. Ignoring SIGINT would not shield it from Ctrl+C, since
/// docker, kubectl and srun install handlers of their own.
///
/// The system stops such a child when it turns to the terminal, as ssh and sudo do for a password. We then
/// lend it the terminal, and take that back when the child has answered or gone.
class BackgroundGroup {
public:
    explicit BackgroundGroup(int leader) : leader_(leader) {}
    ~BackgroundGroup() { take_terminal_back(); }
    BackgroundGroup(const BackgroundGroup&) = delete;
    BackgroundGroup& operator=(const BackgroundGroup&) = delete;

    /// For the child, before it runs its program.
    static void enter();

    void lend_terminal_if_wanted();
    void take_terminal_back();
    /// A Ctrl+C that ended the leader at its prompt was meant for us too.
    void leader_ended(int wait_status);
    void ask_to_stop() const;

private:
    int leader_;
    int lent_terminal_ = -1; ///< Its file descriptor.
};

/// While it lives, SIGINT, SIGQUIT, SIGTERM and SIGHUP go to a child in our process group instead of us.
class SignalForwarding {
public:
    explicit SignalForwarding(int child);
    ~SignalForwarding();
    SignalForwarding(const SignalForwarding&) = delete;
    SignalForwarding& operator=(const SignalForwarding&) = delete;
};

/// Keeps one of our pipe ends from the programs that we start, which would hold the pipe open.
void keep_from_children(int descriptor);

/// Whether a status from waitpid() tells of a signal.
bool is_death_by_signal(int wait_status);

} // namespace smscope
