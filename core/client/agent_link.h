#pragma once

#include "core/base/progress.h"
#include "core/protocol/frame.h"

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace smscope {

class Process;

/// The conversation with one smscope-agent process, which is started on first use and again after it dies.
/// Calls block. Use a link from one thread at a time.
class AgentLink {
public:
    /// Gets the frames of a request other than its progress, result and error.
    using FrameHandler = std::function<void(const Frame&)>;

    /// `via` is a command prefix such as "ssh host"; empty for this machine.
    explicit AgentLink(std::string via = {});
    ~AgentLink();
    AgentLink(const AgentLink&) = delete;
    AgentLink& operator=(const AgentLink&) = delete;

    /// Sends `files` (payloads of FrameType::file) and the request. Returns its result or throws its error.
    nlohmann::json request(const nlohmann::json& body, const FrameHandler& on_frame, const Progress& progress,
                           const std::vector<std::string>& files = {});

    // The steps of request(), for a conversation in which the client has more to say.
    void begin(const nlohmann::json& body, const Progress& progress,
               const std::vector<std::string>& files = {});
    void send(FrameType type, std::string_view payload);
    /// Waits some milliseconds for one frame, and hands it on. Gives the result once that has come.
    std::optional<nlohmann::json> advance(const FrameHandler& on_frame, const Progress& progress);
    nlohmann::json json_in(const Frame& frame);
    /// Ends the agent. The next request starts another.
    void disconnect();
    /// Disconnects, and fails: what came is not what the agent sent. `sign` says how that shows.
    [[noreturn]] void fail_as_garbled(std::string_view sign);

    /// Whether an agent has greeted us and still runs, so that the next request goes to it.
    [[nodiscard]] bool is_connected() const;
    [[nodiscard]] const std::string& via() const { return via_; }
    [[nodiscard]] bool is_remote() const { return !via_.empty(); }

private:
    void connect(const Progress& progress);
    Frame await_greeting(const Progress& progress);
    void check_greeting(const Frame& greeting);
    std::optional<Frame> receive(const Progress& progress);
    std::optional<Frame> next_frame();
    [[noreturn]] void fail_with_dead_agent();

    std::string via_;
    std::unique_ptr<Process> process_;
    FrameReader reader_;
    std::string last_errors_; ///< The end of what the process wrote on stderr.
    std::uint32_t request_ = 0;
    bool greeted_ = false;
};

} // namespace smscope
