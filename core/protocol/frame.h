#pragma once

#include "core/base/error.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace smscope {

/// Client and agent must agree on this exactly. docs/agent-protocol.md defines every frame and request.
inline constexpr int protocol_version = 2;

enum class FrameType : std::uint32_t {
    hello = 1,
    request = 2,
    cancel = 3,
    progress = 4,
    trace = 5,
    result = 6,
    error = 7,
    stdout_data = 8,
    stderr_data = 9,
    stdin_data = 10,
    file = 11,
    note = 12,
};

struct Frame {
    FrameType type = FrameType::request;
    std::uint32_t request = 0;
    std::string payload;
};

std::string encode_frame(FrameType type, std::uint32_t request, std::string_view payload);

std::string encode_error(const Error& error);
Error decode_error(std::string_view payload);

/// Cuts a byte stream into frames. Text between frames is skipped.
class FrameReader {
public:
    void feed(std::string_view bytes) { buffer_.append(bytes); }
    /// Fails if bytes have been added to a frame, or lost from it, in a way that shows. The error's message
    /// is a clause that says how. The stream is then beyond repair.
    std::optional<Frame> next();
    /// What came between frames, such as a login banner; only its end is kept.
    [[nodiscard]] const std::string& noise() const { return noise_; }

private:
    void skip_to_magic();

    std::string buffer_;
    std::string noise_;
    bool has_seen_a_frame_ = false;
};

} // namespace smscope
