#pragma once

#include "gpu/system/channel.h"

#include <sys/types.h>

namespace smscope {

/// A child `smscope-agent --worker`, killed when this goes.
class WorkerProcess {
public:
    WorkerProcess();
    ~WorkerProcess();
    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;

    Channel& channel() { return channel_; }
    /// Only between requests, when it has nothing to send.
    [[nodiscard]] bool has_gone() { return !channel_.receive(0) && channel_.closed(); }
    /// Ends it if need be, and says how it went: "was killed by signal 11 (Segmentation fault)".
    std::string stop();

private:
    int socket_ = -1;
    pid_t pid_ = -1;
    Channel channel_{-1, -1};
};

} // namespace smscope
