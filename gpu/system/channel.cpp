#include "gpu/system/channel.h"

#include "core/base/json.h"
#include "core/trace/trace_file.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace smscope {

std::optional<Frame> Channel::receive(int timeout_ms) {
    for (;;) {
        if (auto frame = reader_.next()) {
            return frame;
        }
        pollfd input{input_fd_, POLLIN, 0};
        if (closed_ || poll(&input, 1, timeout_ms) <= 0) {
            return std::nullopt;
        }
        std::array<char, 65536> bytes;
        const ssize_t size = read(input_fd_, bytes.data(), bytes.size());
        if (size > 0) {
            reader_.feed({bytes.data(), static_cast<size_t>(size)});
        } else if (size == 0 || (errno != EINTR && errno != EAGAIN)) {
            closed_ = true;
        }
    }
}

void Channel::send(FrameType type, std::string_view payload) {
    const std::string frame = encode_frame(type, request_, payload);
    for (std::string_view rest = frame; !rest.empty();) {
        const ssize_t written = write(output_fd_, rest.data(), rest.size());
        if (written >= 0) {
            rest.remove_prefix(static_cast<size_t>(written));
        } else if (errno == EAGAIN) {
            pollfd output{output_fd_, POLLOUT, 0};
            poll(&output, 1, -1);
        } else if (errno != EINTR) {
            closed_ = true;
            return;
        }
    }
}

void Channel::send_json(FrameType type, const Json& payload) {
    send(type, dump_json(payload));
}

void Channel::send_progress(double fraction, std::string_view stage) {
    send_json(FrameType::progress, {{"fraction", fraction}, {"stage", stage}});
}

void Channel::send_trace(const Trace& trace) {
    constexpr size_t piece_bytes = size_t{1} << 20;
    encode_trace(trace, [this](std::string_view bytes) {
        for (size_t at = 0; at < bytes.size(); at += piece_bytes) {
            send(FrameType::trace, bytes.substr(at, piece_bytes));
        }
    });
}

} // namespace smscope
