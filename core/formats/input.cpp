#include "core/formats/input.h"

#include "core/base/file.h"
#include "core/base/units.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

namespace smscope {
namespace {

constexpr size_t input_piece = size_t{1} << 20;

[[noreturn]] void fail_too_large(std::string_view origin) {
    fail(ErrorKind::bad_input,
         "{} holds more than {} bytes, the most that can be imported. Record a shorter run.", origin,
         format_count(max_input_bytes));
}

bool is_gzip(std::string_view bytes) {
    return bytes.starts_with("\x1f\x8b");
}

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

char plain_letter(char letter) {
    if (letter >= 'A' && letter <= 'Z') {
        return static_cast<char>(letter - 'A' + 'a');
    }
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ? letter : '\0';
}

} // namespace

std::string origin_of(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

std::string read_head(const std::filesystem::path& path, size_t count) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) {
        return {};
    }
    std::ifstream file(path, std::ios::binary);
    std::string bytes(count, '\0');
    file.read(bytes.data(), static_cast<std::streamsize>(count));
    bytes.resize(static_cast<size_t>(file.gcount()));
    return bytes;
}

std::string read_input(const std::filesystem::path& path, const Progress& progress) {
    const std::string origin = origin_of(path);
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        fail(ErrorKind::io, "Cannot read {}: {}.", origin, std::generic_category().message(errno));
    }
    std::error_code unknown_size;
    const std::uintmax_t size = std::filesystem::file_size(path, unknown_size);
    std::string bytes;
    if (!unknown_size) {
        if (size > max_input_bytes) {
            fail_too_large(origin);
        }
        bytes.reserve(size + input_padding);
    }
    std::string piece(input_piece, '\0');
    while (file) {
        progress.step(unknown_size || size == 0 ? -1 : double(bytes.size()) / double(size), "Reading");
        file.read(piece.data(), input_piece);
        bytes.append(piece, 0, static_cast<size_t>(file.gcount()));
        if (bytes.size() > max_input_bytes) {
            fail_too_large(origin);
        }
    }
    if (file.bad()) {
        fail(ErrorKind::io, "Cannot read {}: {}.", origin, std::generic_category().message(errno));
    }
    return bytes;
}

std::string unpack(std::string bytes, std::string_view origin, const Progress& progress) {
    if (!is_gzip(bytes)) {
        return bytes;
    }
    Inflater inflater(bytes);
    std::string unpacked;
    unpacked.reserve(unpacked_size_hint(bytes) + input_padding);
    std::string piece(input_piece / 8, '\0');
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
                 "unpack "
                 "it with gunzip first.",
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

std::string text_of_input(std::string bytes, std::string_view origin) {
    try {
        bytes = decode_text(std::move(bytes));
    } catch (const Error& error) {
        throw error.within(origin);
    }
    if (bytes.find('\0') != std::string::npos) {
        fail(ErrorKind::bad_input,
             "{} is binary, and of no kind that smscope reads. If it is text, save it as UTF-8.", origin);
    }
    return bytes;
}

std::string read_text(const std::filesystem::path& path) {
    const std::string origin = origin_of(path);
    return text_of_input(unpack(read_input(path), origin), origin);
}

void fail_at(std::string_view origin, size_t line, std::string_view message, Remedy remedy) {
    fail(ErrorKind::bad_input, std::move(remedy), "{}, line {}: {}", origin, line, message);
}

std::string excerpt(std::string_view text) {
    constexpr size_t most = 60;
    size_t length = std::min({text.size(), most, text.find_first_of("\r\n")});
    while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) {
        --length;
    }
    return fmt::format("'{}{}'", text.substr(0, length), length < text.size() ? "..." : "");
}

std::string plain_name(std::string_view name) {
    std::string plain;
    for (size_t i = 0; i < name.size(); ++i) {
        // The micro sign ends in this byte in UTF-8 and in Windows code pages; the other is the Greek mu.
        if (name[i] == '\xb5' || name.substr(i, 2) == "\xce\xbc") {
            plain += 'u';
        } else if (const char letter = plain_letter(name[i])) {
            plain += letter;
        }
    }
    return plain;
}

bool is_named(std::string_view name, std::string_view plain) {
    size_t matched = 0;
    for (const char raw : name) {
        if (const char letter = plain_letter(raw)) {
            if (matched == plain.size() || plain[matched] != letter) {
                return false;
            }
            ++matched;
        }
    }
    return matched == plain.size();
}

} // namespace smscope
