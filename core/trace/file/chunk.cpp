#include "core/trace/file/chunk.h"

#include "core/base/bytes.h"
#include "core/base/error.h"

#include <zlib.h>
#include <zstd.h>

namespace smscope {
namespace {

constexpr size_t chunk_header_size = 20;
constexpr size_t max_chunk_size = size_t{256} << 20;

std::uint32_t checksum_of(std::string_view bytes) {
    return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// Both kinds of header are 16 bytes and their checksum.
bool header_is_intact(std::string_view bytes) {
    return checksum_of(bytes.substr(0, 16)) == read_u32(bytes, 16);
}

} // namespace

std::string encode_trace_header() {
    std::string header(trace_magic);
    append_u32(header, trace_major_version);
    append_u32(header, trace_minor_version);
    append_u32(header, checksum_of(header));
    return header;
}

void check_trace_header(std::string_view bytes, std::string_view origin) {
    if (!bytes.starts_with(trace_magic)) {
        fail(ErrorKind::bad_input,
             "{} is not a .smtrace file: it does not start with the format's signature.", origin);
    }
    if (const std::uint32_t major = read_u32(bytes, 8); major > trace_major_version) {
        fail(ErrorKind::bad_input,
             "{} has trace format version {}.{}, and this smscope reads up to version {}. {}", origin, major,
             read_u32(bytes, 12), trace_major_version,
             header_is_intact(bytes) ? "Update smscope." : "Its header is damaged, too.");
    }
    if (!header_is_intact(bytes)) {
        fail(ErrorKind::bad_input, "{} is damaged: its header fails its checksum.", origin);
    }
}

std::string encode_chunk(std::string_view tag, std::string_view content) {
    if (content.size() > max_chunk_size) {
        fail(ErrorKind::io, "A trace chunk of {} bytes is over the format's limit of 256 MiB.",
             content.size());
    }
    std::string packed(ZSTD_compressBound(content.size()), '\0');
    const size_t size = ZSTD_compress(packed.data(), packed.size(), content.data(), content.size(), 1);
    if (ZSTD_isError(size) != 0) {
        fail(ErrorKind::io, "Cannot compress the trace: {}.", ZSTD_getErrorName(size));
    }
    packed.resize(size);
    std::string chunk(tag);
    append_u32(chunk, static_cast<std::uint32_t>(packed.size()));
    append_u32(chunk, static_cast<std::uint32_t>(content.size()));
    append_u32(chunk, checksum_of(packed));
    append_u32(chunk, checksum_of(chunk));
    return chunk + packed;
}

std::optional<Chunk> decode_chunk(std::string_view bytes) {
    if (bytes.size() < chunk_header_size) {
        return std::nullopt;
    }
    if (!header_is_intact(bytes)) {
        fail(ErrorKind::bad_input, "a chunk's header fails its checksum");
    }
    const size_t packed_size = read_u32(bytes, 4);
    const size_t size = read_u32(bytes, 8);
    if (size > max_chunk_size || packed_size > ZSTD_compressBound(max_chunk_size)) {
        fail(ErrorKind::bad_input, "a chunk is over the limit of 256 MiB");
    }
    if (bytes.size() < chunk_header_size + packed_size) {
        return std::nullopt;
    }
    const std::string_view packed = bytes.substr(chunk_header_size, packed_size);
    if (checksum_of(packed) != read_u32(bytes, 12)) {
        fail(ErrorKind::bad_input, "a chunk fails its checksum");
    }
    Chunk chunk{std::string(bytes.substr(0, 4)), std::string(size, '\0'), chunk_header_size + packed_size};
    if (ZSTD_decompress(chunk.content.data(), size, packed.data(), packed.size()) != size) {
        fail(ErrorKind::bad_input, "a chunk does not unpack to its stated size");
    }
    return chunk;
}

} // namespace smscope
