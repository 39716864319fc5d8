#pragma once

#include "core/base/progress.h"
#include "core/formats/import/imported.h"

#include <deque>
#include <unordered_map>

namespace smscope {

/// Numbers each distinct text, since a number is smaller still than a SharedText. Id 0 is the empty text.
class TextIds {
public:
    TextIds() { id_of(""); }

    std::uint32_t id_of(std::string_view text);
    const SharedText& operator[](std::uint32_t id) const { return texts_[id]; }
    const SharedText& shared(std::string_view text) { return texts_[id_of(text)]; }

private:
    std::deque<SharedText> texts_;
    std::unordered_map<std::string_view, std::uint32_t> ids_;
};

/// What a profiler that sees whole kernels recorded, by its own ids. It is kept small, in deques, because
/// it shares memory with the file's text.
struct Profile {
    static constexpr std::int64_t no_id = -1;

    struct Kernel {
        TimeRange time;
        std::int64_t process = 0;
        std::int64_t device = 0;
        std::int64_t stream = 0;
        std::int64_t correlation = no_id; ///< Names its Call.
        std::int64_t external = no_id;    ///< Names its operator.
        std::optional<Dim3> grid;
        std::optional<Dim3> threads;
        Dim3 cluster;
        std::uint32_t name = 0;
        int regs = 0;
        int smem_bytes = 0;
        int priority = 0;
        std::optional<int> smem_config;
        std::optional<int> carveout;
    };

    /// A call to the runtime or the driver.
    struct Call {
        TimeRange time;
        std::int64_t process = 0;
        std::int64_t thread = 0;
        std::int64_t correlation = no_id;
    };

    /// An operator or a named range on a host thread, or a range projected onto a stream.
    struct Range {
        TimeRange time;
        std::int64_t process = 0;
        std::int64_t thread = 0;
        std::int64_t external = no_id;
        std::uint32_t name = 0;
        std::uint32_t input_shapes = 0;
    };

    TextIds texts;
    std::deque<Kernel> kernels;
    std::deque<Call> calls;
    std::deque<Range> operators;
    std::deque<Range> ranges;
    std::deque<Range> stream_ranges; ///< `process` is the device, and `thread` the stream.
    std::vector<Span> spans;         ///< With the profiler's ids for `device` and `process`.
    std::map<std::int64_t, Device> devices;
    std::string process_name; ///< For a file of one process.
    std::string run;          ///< As in Imported.
    std::vector<Note> notes;

    /// Also keeps, as a span, a call that waited for the GPU or held the host up for long.
    void add_call(std::string_view name, const Call& call);
};

/// Fails if there is no kernel.
Imported import_profile(Profile profile, const std::string& origin, const Progress& progress);

} // namespace smscope
