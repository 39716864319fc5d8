#include "core/protocol/frame.h"

#include "core/base/bytes.h"
#include "core/base/json.h"

#include <algorithm>
#include <array>

namespace smscope {
namespace {

constexpr std::string_view frame_magic = "\x89SMF";
constexpr size_t frame_header_size = 16;
constexpr size_t max_frame_payload = size_t{1} << 30;
constexpr size_t max_noise_kept = 4096;

constexpr std::array<std::string_view, 9> error_kind_names{
    "usage", "bad_input", "does_not_fit", "io", "no_gpu", "gpu_fault", "timeout", "link", "cancelled"};

} // namespace

std::string encode_frame(FrameType type, std::uint32_t request, std::string_view payload) {
    if (payload.size() > max_frame_payload) {
        fail(ErrorKind::link, "A message of {} bytes is over the link's limit of 1 GiB.", payload.size());
    }
    std::string frame(frame_magic);
    append_u32(frame, static_cast<std::uint32_t>(type));
    append_u32(frame, request);
    append_u32(frame, static_cast<std::uint32_t>(payload.size()));
    return frame.append(payload);
}

std::string encode_error(const Error& error) {
    return dump_json({{"kind", error_kind_names[static_cast<size_t>(error.kind())]},
                      {"message", error.what()},
                      {"remedy", error.remedy()}});
}

Error decode_error(std::string_view payload) {
    const Json json = parse_json(payload, "The agent's error");
    const auto kind = std::ranges::find(error_kind_names, json.value("kind", ""));
    return {kind != error_kind_names.end() ? static_cast<ErrorKind>(kind - error_kind_names.begin())
                                           : ErrorKind::link,
            json.value("message", "The agent failed without saying why."), json.value("remedy", Remedy{})};
}

std::optional<Frame> FrameReader::next() {
    size_t start = buffer_.find(frame_magic);
    if (start == std::string::npos) {
        // The magic may be split between two reads.
        const size_t last = buffer_.rfind(frame_magic.front());
        start = last != std::string::npos && frame_magic.starts_with(std::string_view(buffer_).substr(last))
                    ? last
                    : buffer_.size();
    }
    noise_.append(buffer_, 0, start);
    noise_.erase(0, noise_.size() - std::min(noise_.size(), max_noise_kept));
    buffer_.erase(0, start);
    if (buffer_.size() < frame_header_size) {
        return std::nullopt;
    }
    const size_t size = read_u32(buffer_, 12);
    if (size > max_frame_payload) {
        fail(ErrorKind::link, "The link is garbled: a message claims to be {} bytes long.", size);
    }
    if (buffer_.size() < frame_header_size + size) {
        return std::nullopt;
    }
    Frame frame{static_cast<FrameType>(read_u32(buffer_, 4)), read_u32(buffer_, 8),
                buffer_.substr(frame_header_size, size)};
    buffer_.erase(0, frame_header_size + size);
    return frame;
}

} // namespace smscope
