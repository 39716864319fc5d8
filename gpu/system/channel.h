#pragma once

#include "core/protocol/frame.h"
#include "core/trace/trace.h"

#include <nlohmann/json_fwd.hpp>

namespace smscope {

/// Frames over a pair of file descriptors, which it does not own.
class Channel {
public:
    Channel(int input_fd, int output_fd) : input_fd_(input_fd), output_fd_(output_fd) {}

    /// Waits up to `timeout_ms` (for ever if negative). Empty on a time-out, a signal, or once closed().
    std::optional<Frame> receive(int timeout_ms);
    /// Whether the other side has gone.
    [[nodiscard]] bool closed() const { return closed_; }
    /// For poll(). Call receive(0) until it is empty first, since frames may be waiting in the buffer.
    [[nodiscard]] int input_fd() const { return input_fd_; }

    /// The request that the send functions answer.
    void set_request(std::uint32_t request) { request_ = request; }
    [[nodiscard]] std::uint32_t request() const { return request_; }

    /// If the other side has gone, these do nothing but make closed() true.
    void send(FrameType type, std::string_view payload);
    void send_json(FrameType type, const nlohmann::json& payload);
    void send_error(const Error& error) { send(FrameType::error, encode_error(error)); }
    void send_progress(double fraction, std::string_view stage);
    void send_trace(const Trace& trace);

private:
    int input_fd_;
    int output_fd_;
    FrameReader reader_;
    std::uint32_t request_ = 0;
    bool closed_ = false;
};

} // namespace smscope
