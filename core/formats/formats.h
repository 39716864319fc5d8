#pragma once

#include "core/formats/blocks/block_export.h"
#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

#include <filesystem>
#include <span>

namespace smscope {

/// A kind of file that holds a trace, or that people take for one.
struct Format {
    std::string_view name;   ///< "a block CSV"; empty for a kind that is only refused, with advice.
    std::string_view suffix; ///< ".csv". It chooses what to write and a folder's files, never how to read.

    /// By content. It may count on every format before it in the table having said no.
    bool (*detect)(InputFile&) = nullptr;
    Imported (*read)(InputFile&, const OpenOptions&) = nullptr;
    /// Null if smscope does not write it.
    void (*write)(const Trace&, const TextSink&, const Progress&, const BlockFilter&) = nullptr;
    bool takes_filter = false; ///< Otherwise it is always written whole.
};

/// Every format, in the order in which they are tried.
std::span<const Format> formats();

enum class Access { read, write };
/// ".smtrace, .json or .csv"
std::string suffix_list(Access access);

/// The format that a path's suffix asks to be written, in any letter case; null if it is none of ours.
const Format* format_to_write(const std::filesystem::path& path);
/// Writes the file whole or not at all, in that format. Fails if there is none.
void save_as(const std::filesystem::path& path, const Trace& trace, const BlockFilter& filter = {},
             const Progress& progress = {});

} // namespace smscope
