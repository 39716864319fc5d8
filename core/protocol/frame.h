#pragma once

#include "core/base/error.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace smscope {

/// Client and agent must agree on this exactly. docs/agent-protocol.md specifies the messages.
inline constexpr int protocol_version = 1;

enum class FrameType : std::uint32_t {
    hello = 1,       ///< Agent, first: JSON with "protocol" and "version".
    request = 2,     ///< Client: JSON with "op".
    cancel = 3,      ///< Client.
    progress = 4,    ///< Agent: JSON with "fraction" and "stage".
    trace = 5,       ///< Agent: the next bytes of a .smtrace.
    result = 6,      ///< Agent, ends a request: JSON.
    error = 7,       ///< Agent, ends a request: JSON with "kind", "message" and "remedy".
    stdout_data = 8, ///< Agent: a recorded program's output.
    stderr_data = 9,
    stdin_data = 10, ///< Client: a recorded program's input; empty at its end.
    file = 11,       ///< Client, before the request that needs it: a path, a NUL, and the file's bytes.
};

struct Frame {
    FrameType type = FrameType::request;
    std::uint32_t request = 0;
    std::string payload;
};

std::string encode_frame(FrameType type, std::uint32_t request, std::string_view payload);

std::string encode_error(const Error& error);
Error decode_error(std::string_view payload);

/// Cuts a byte stream into frames.
class FrameReader {
public:
    void feed(std::string_view bytes) { buffer_.append(bytes); }
    std::optional<Frame> next();
    /// What came between frames, such as a login banner; only its end is kept.
    [[nodiscard]] const std::string& noise() const { return noise_; }

private:
    std::string buffer_;
    std::string noise_;
};

} // namespace smscope
