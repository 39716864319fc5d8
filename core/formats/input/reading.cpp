#include "core/formats/input/reading.h"

#include "core/base/file.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/gzip.h"
#include "core/formats/input/limits.h"

#include <algorithm>
#include <cerrno>
#include <fstream>

namespace smscope {
namespace {

constexpr size_t input_piece = size_t{1} << 20;

} // namespace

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

} // namespace smscope
