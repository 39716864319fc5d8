#pragma once

#include "core/base/progress.h"
#include "core/protocol/frame.h"

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

class QProcess;

namespace smscope {

/// The smscope-agent beside this program; $SMSCOPE_AGENT overrides it.
std::string localAgentPath();

/// The conversation with one smscope-agent process, started on first use and again after it dies.
/// Calls block, and all of them, the destructor too, must come from one thread.
class AgentLink {
public:
    /// `via` is a command prefix such as "ssh host"; empty for this machine.
    explicit AgentLink(std::string via = {});
    ~AgentLink();
    AgentLink(const AgentLink&) = delete;
    AgentLink& operator=(const AgentLink&) = delete;

    /// Sends `files` (payloads of FrameType::file) and the request, and returns its result or throws its
    /// error. `onFrame` gets the request's other frames, progress aside.
    nlohmann::json request(const nlohmann::json& body, const std::function<void(const Frame&)>& onFrame,
                           const Progress& progress, const std::vector<std::string>& files = {});

    /// Whether the next request goes to the same agent process as the last.
    [[nodiscard]] bool isRunning() const;

    [[nodiscard]] bool isConnected() const { return m_greeted; }
    [[nodiscard]] const std::string& via() const { return m_via; }

    // The steps of request(), for a conversation in which the client has more to say.
    void begin(const nlohmann::json& body, const Progress& progress,
               const std::vector<std::string>& files = {});
    void send(FrameType type, std::string_view payload);
    /// Waits some milliseconds for one frame, and hands it on. Gives the result once that has come.
    std::optional<nlohmann::json> advance(const std::function<void(const Frame&)>& onFrame,
                                          const Progress& progress);

private:
    void start(const Progress& progress);
    void checkGreeting(const Frame& greeting);
    std::optional<Frame> receive(const Progress& progress);
    [[noreturn]] void failWithDeadAgent();
    void stop();

    std::string m_via;
    std::unique_ptr<QProcess> m_process;
    FrameReader m_reader;
    std::string m_errorOutput;
    std::uint32_t m_request = 0;
    bool m_greeted = false;
};

} // namespace smscope
