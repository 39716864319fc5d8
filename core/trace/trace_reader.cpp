#include "core/base/file.h"
#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/trace/block_columns.h"
#include "core/trace/chunk.h"
#include "core/trace/trace_file.h"
#include "core/trace/trace_json.h"

#include <algorithm>

namespace smscope {
namespace {

// A small file must not be able to claim all memory.
constexpr size_t max_trace_blocks = 500'000'000;
constexpr size_t max_trace_records = 20'000'000;
constexpr size_t max_blocks_reserved = size_t{1} << 25;

} // namespace

struct TraceDecoder::State {
    std::string origin;
    std::string pending;
    size_t offset = 0; ///< Of `pending`, in the file.
    bool has_metadata = false;
    bool has_simds = false;
    bool ended = false;
    std::string damage;
    Trace trace;
    std::vector<size_t> promised_blocks;
    size_t blocks = 0;
    size_t reserved = 0;

    void check_indices(std::optional<int> device, int process) const {
        if ((device && (*device < 0 || *device >= std::ssize(trace.devices))) || process < 0 ||
            process >= std::max<std::ptrdiff_t>(1, std::ssize(trace.processes))) {
            fail(ErrorKind::bad_input, "a record names a device or process that the file does not list");
        }
        if (trace.launches.size() + trace.spans.size() >= max_trace_records) {
            fail(ErrorKind::bad_input, "it is over the limit of {} launches and ranges",
                 format_count(max_trace_records));
        }
    }

    void add_launch(const Json& json) {
        LaunchTrace launch = launch_trace_from_json(json);
        check_indices(launch.device, launch.process);
        const auto promised =
            static_cast<size_t>(std::clamp(json.value("stored_blocks", 0.0), 0.0, double{max_trace_blocks}));
        const size_t room = std::min(promised, max_blocks_reserved - reserved);
        launch.blocks.reserve(room);
        reserved += room;
        promised_blocks.push_back(promised);
        trace.launches.push_back(std::move(launch));
    }

    void apply(const Chunk& chunk) {
        ended = chunk.tag == end_tag;
        if (chunk.tag == metadata_tag) {
            const Json metadata = parse_json(chunk.content, "the metadata");
            read_metadata(metadata, trace);
            read_key(metadata, "blocks_are_waves", has_simds);
            has_metadata = true;
        } else if (chunk.tag == launches_tag) {
            for (const Json& json : parse_json(chunk.content, "a list of launches")) {
                add_launch(json);
            }
        } else if (chunk.tag == spans_tag) {
            for (const Json& json : parse_json(chunk.content, "a list of ranges")) {
                Span span = span_from_json(json);
                check_indices(span.device, span.process);
                trace.spans.push_back(std::move(span));
            }
        } else if (chunk.tag == blocks_tag) {
            blocks += decode_block_runs(chunk.content, trace.launches);
            if (blocks > max_trace_blocks) {
                fail(ErrorKind::bad_input, "it is over the limit of {}",
                     format_count(max_trace_blocks, "block"));
            }
        }
    }

    void take_whole_chunks() {
        size_t used = 0;
        try {
            while (const auto chunk = decode_chunk(std::string_view(pending).substr(used))) {
                apply(*chunk);
                used += chunk->stored_size;
            }
        } catch (const Error& error) {
            damage = error.what();
        } catch (const Json::exception& error) {
            damage = error.what();
        }
        pending.erase(0, used);
        offset += used;
    }

    /// Returns how many blocks the launches promised and did not get.
    std::int64_t settle_launches() {
        std::int64_t missing = 0;
        for (size_t i = 0; i < trace.launches.size(); ++i) {
            LaunchTrace& launch = trace.launches[i];
            if (!has_simds) {
                std::ranges::for_each(launch.blocks, [](Block& block) { block.simd.reset(); });
            }
            std::erase_if(launch.waits, [&](const Wait& wait) {
                return wait.behind && *wait.behind >= trace.launches.size();
            });
            if (launch.blocks.size() < promised_blocks[i]) {
                const auto lost = static_cast<std::int64_t>(promised_blocks[i] - launch.blocks.size());
                launch.dropped_blocks += lost;
                launch.detail = launch.blocks.empty() ? BlockDetail::unrecorded : launch.detail;
                missing += lost;
            }
        }
        if (trace.scenario && trace.scenario->launches.size() != trace.launches.size()) {
            trace.scenario.reset();
        }
        return missing;
    }
};

bool looks_like_trace(std::string_view first_bytes) {
    return first_bytes.starts_with(trace_magic);
}

TraceDecoder::TraceDecoder(std::string origin) : state_(std::make_unique<State>()) {
    state_->origin = std::move(origin);
}

TraceDecoder::~TraceDecoder() = default;

void TraceDecoder::feed(std::string_view bytes) {
    State& state = *state_;
    if (!state.damage.empty()) {
        return;
    }
    state.pending.append(bytes);
    if (state.offset == 0) {
        if (state.pending.size() < trace_header_size) {
            return;
        }
        check_trace_header(state.pending, state.origin);
        state.pending.erase(0, trace_header_size);
        state.offset = trace_header_size;
    }
    state.take_whole_chunks();
}

bool TraceDecoder::is_whole() const {
    return state_->ended && state_->damage.empty() && state_->pending.empty();
}

Trace TraceDecoder::finish() {
    State& state = *state_;
    std::string problem;
    if (!state.damage.empty()) {
        problem = fmt::format("{} is damaged at byte {}: {}", state.origin,
                              format_count(static_cast<std::int64_t>(state.offset)), state.damage);
    } else if (!state.ended || !state.pending.empty()) {
        problem = fmt::format("{} is cut short at byte {}", state.origin,
                              format_count(static_cast<std::int64_t>(state.offset + state.pending.size())));
    }
    if (!state.has_metadata) {
        fail(ErrorKind::bad_input, "{}. Nothing whole comes before that.",
             problem.empty() ? state.origin + " ends with no metadata" : problem);
    }
    const std::int64_t missing = state.settle_launches();
    if (!problem.empty() && missing > 0) {
        state.trace.notes.push_back({NoteCode::file_broken_blocks_lost, {problem, missing}});
    } else if (!problem.empty()) {
        state.trace.notes.push_back({NoteCode::file_broken, {problem}});
    }
    return std::move(state.trace);
}

Trace decode_trace(std::string_view bytes, std::string origin) {
    TraceDecoder decoder(std::move(origin));
    decoder.feed(bytes);
    return decoder.finish();
}

Trace load_trace(const std::filesystem::path& path, const Progress& progress) {
    TraceDecoder decoder(path.string());
    std::error_code unknown_size;
    const auto size = static_cast<double>(std::filesystem::file_size(path, unknown_size));
    double done = 0;
    read_file_in_pieces(path, [&](std::string_view piece) {
        progress.step(unknown_size || size == 0 ? -1 : done / size, "Reading blocks");
        decoder.feed(piece);
        done += static_cast<double>(piece.size());
    });
    return decoder.finish();
}

} // namespace smscope
