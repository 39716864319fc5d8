#pragma once

#include "core/base/progress.h"
#include "core/trace/trace.h"

#include <filesystem>
#include <functional>
#include <memory>

namespace smscope {

// The .smtrace format, which is also how an agent sends a trace. docs/trace-format.md specifies it, and the
// folder `file` implements it.

inline constexpr std::string_view trace_magic = "\x89SMTRC\r\n";

using ByteSink = std::function<void(std::string_view)>;

/// Hands `sink` the file's bytes, a header or a whole chunk at a time.
void encode_trace(const Trace& trace, const ByteSink& sink, const Progress& progress = {});

/// Takes a file's bytes in pieces of any size.
class TraceDecoder {
public:
    /// `origin` names the input in messages.
    explicit TraceDecoder(std::string origin);
    ~TraceDecoder();
    TraceDecoder(const TraceDecoder&) = delete;
    TraceDecoder& operator=(const TraceDecoder&) = delete;

    void feed(std::string_view bytes);
    /// Whether what was fed is a file to its end, with no damage.
    [[nodiscard]] bool is_whole() const;
    /// A file cut short or damaged gives the whole chunks before the break, with a note that says so.
    Trace finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

Trace decode_trace(std::string_view bytes, std::string origin);
Trace load_trace(const std::filesystem::path& path, const Progress& progress = {});
void save_trace(const Trace& trace, const std::filesystem::path& path, const Progress& progress = {});

} // namespace smscope
