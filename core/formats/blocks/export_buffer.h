#pragma once

#include "core/formats/blocks/block_export.h"

#include <fmt/format.h>

namespace smscope {

/// Gathers an export's text, and hands it to the sink about a megabyte at a time.
class ExportBuffer {
public:
    explicit ExportBuffer(const TextSink& sink) : sink_(sink) {}

    template <typename... Args>
    void add(fmt::format_string<Args...> format, Args&&... args) {
        fmt::format_to(fmt::appender(text_), format, std::forward<Args>(args)...);
    }
    void append(std::string_view text) { text_.append(text); }

    void flush() {
        sink_({text_.data(), text_.size()});
        text_.clear();
    }
    /// Whether it flushed, which is a good time to report progress.
    bool flush_if_full() {
        const bool full = text_.size() > size_t{1} << 20;
        if (full) {
            flush();
        }
        return full;
    }

private:
    const TextSink& sink_;
    fmt::memory_buffer text_;
};

} // namespace smscope
