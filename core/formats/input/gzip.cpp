#include "core/formats/input/gzip.h"

#include "core/formats/input/errors.h"
#include "core/formats/input/limits.h"

#include <zlib.h>

#include <algorithm>

namespace smscope {
namespace {

struct Inflater {
    z_stream stream{};

    explicit Inflater(std::string& packed) {
        if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) {
            throw std::bad_alloc();
        }
        stream.next_in = reinterpret_cast<Bytef*>(packed.data());
        stream.avail_in = static_cast<uInt>(packed.size());
    }
    ~Inflater() { inflateEnd(&stream); }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;

    int fill(std::string& piece) {
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = static_cast<uInt>(piece.size());
        return inflate(&stream, Z_NO_FLUSH);
    }
};

/// What gzip's last four bytes say of the unpacked size, as far as the limits let it be believed.
size_t unpacked_size_hint(std::string_view bytes) {
    std::uint64_t size = 0;
    for (size_t i = 1; i <= std::min<size_t>(4, bytes.size()); ++i) {
        size = size << 8 | static_cast<unsigned char>(bytes[bytes.size() - i]);
    }
    return std::min({size, bytes.size() * max_unpack_ratio, max_input_bytes});
}

} // namespace

bool is_gzip(std::string_view bytes) {
    return bytes.starts_with("\x1f\x8b");
}

std::string unpack(std::string bytes, std::string_view origin, const Progress& progress) {
    if (!is_gzip(bytes)) {
        return bytes;
    }
    Inflater inflater(bytes);
    std::string unpacked;
    unpacked.reserve(unpacked_size_hint(bytes) + input_padding);
    std::string piece(size_t{128} << 10, '\0');
    while (true) {
        const int status = inflater.fill(piece);
        if (status != Z_OK && status != Z_STREAM_END) {
            fail(ErrorKind::bad_input, "{} is a gzip file that is {}. Copy it again.", origin,
                 status == Z_BUF_ERROR ? "cut short" : "damaged");
        }
        unpacked.append(piece, 0, piece.size() - inflater.stream.avail_out);
        const size_t used = bytes.size() - inflater.stream.avail_in;
        if (unpacked.size() > max_input_bytes) {
            fail_too_large(origin);
        }
        if (unpacked.size() > std::max(free_unpacked_bytes, used * max_unpack_ratio)) {
            fail(ErrorKind::bad_input,
                 "{} unpacks to more than {} times its size, which is the limit. If it is a real trace, "
                 "unpack it with gunzip first.",
                 origin, max_unpack_ratio);
        }
        progress.step(double(used) / double(bytes.size()), "Unpacking");
        if (status == Z_STREAM_END) {
            // Appending to a .gz file adds a member.
            if (!is_gzip(std::string_view(bytes).substr(used))) {
                return unpacked;
            }
            inflateReset(&inflater.stream);
        }
    }
}

std::string unpack_start(std::string bytes, size_t count) {
    if (!is_gzip(bytes)) {
        bytes.resize(std::min(bytes.size(), count));
        return bytes;
    }
    Inflater inflater(bytes);
    std::string start(count, '\0');
    inflater.fill(start);
    start.resize(count - inflater.stream.avail_out);
    return start;
}

} // namespace smscope
