#pragma once

#include "core/trace/trace_file.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace smscope {

// The container of a .smtrace: a header, then checksummed, compressed chunks.

inline constexpr std::uint32_t trace_major_version = 2;
inline constexpr std::uint32_t trace_minor_version = 0;
inline constexpr size_t trace_header_size = 20;

inline constexpr std::string_view metadata_tag = "META";
inline constexpr std::string_view texts_tag = "TEXT";
inline constexpr std::string_view pauses_tag = "PTAB";
inline constexpr std::string_view launches_tag = "LTAB";
inline constexpr std::string_view spans_tag = "STAB";
inline constexpr std::string_view host_tag = "HTAB";
inline constexpr std::string_view event_waits_tag = "ETAB";
inline constexpr std::string_view runs_tag = "RTAB";
inline constexpr std::string_view end_tag = "DONE";

std::string encode_trace_header();
/// Fails unless the first trace_header_size bytes are the header of a version that can be read.
void check_trace_header(std::string_view bytes, std::string_view origin);

struct Chunk {
    std::string tag;
    std::string content;
    size_t stored_size = 0; ///< In the file, with its own header.
};

std::string encode_chunk(std::string_view tag, std::string_view content);
/// Empty while `bytes` hold only part of the chunk. Fails if it is damaged.
std::optional<Chunk> decode_chunk(std::string_view bytes);

} // namespace smscope
