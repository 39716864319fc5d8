#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/trace/file/chunk.h"
#include "core/trace/file/columns.h"
#include "core/trace/file/metadata.h"
#include "core/trace/file/version1.h"
#include "core/trace/trace_file.h"

// Bytes gather until they make a whole chunk, which is then decoded and dropped. The first chunk that is
// unsound ends the reading, and what came before it stands.

namespace smscope {

struct TraceDecoder::State {
    std::string origin;
    std::string pending;
    size_t offset = 0; ///< Of `pending`, in the file.
    bool has_metadata = false;
    bool ended = false;
    std::string damage;
    std::vector<SharedText> texts{SharedText()};
    TraceBuilder builder;
    Version1Reader version1;

    void read_texts(std::string_view bytes) {
        while (!bytes.empty()) {
            const std::string_view text = take_sized(bytes);
            if (text.empty()) {
                fail(ErrorKind::bad_input, "the list of texts has an empty one");
            }
            texts.emplace_back(text);
        }
    }

    template <typename ReadRow>
    void read_table(std::string_view bytes, ReadRow read_row) {
        ColumnReader column(bytes, texts);
        for (size_t left = column.take_count(rows_column); left > 0; --left) {
            read_row(column);
        }
    }

    void read_chunk(const Chunk& chunk) {
        ended = chunk.tag == end_tag;
        if (chunk.tag == metadata_tag) {
            decode_metadata(chunk.content, builder);
            has_metadata = true;
        } else if (chunk.tag == texts_tag) {
            read_texts(chunk.content);
        } else if (chunk.tag == pauses_tag) {
            read_table(chunk.content, [&](ColumnReader& column) {
                TimeRange pause;
                pause_columns(column, pause);
                builder.add_pause(pause);
            });
        } else if (chunk.tag == launches_tag) {
            read_table(chunk.content, [&](ColumnReader& column) {
                LaunchTrace launch;
                StoredCounts stored;
                launch_columns(column, launch, stored);
                builder.add(std::move(launch), stored);
            });
        } else if (chunk.tag == spans_tag) {
            read_table(chunk.content, [&](ColumnReader& column) {
                Span span;
                span_columns(column, span);
                builder.add(std::move(span));
            });
        } else if (chunk.tag == host_tag) {
            read_table(chunk.content, [&](ColumnReader& column) {
                HostRecord record;
                host_columns(column, record);
                builder.add(record);
            });
        } else if (chunk.tag == event_waits_tag) {
            read_table(chunk.content, [&](ColumnReader& column) {
                EventWait wait;
                event_wait_columns(column, wait);
                builder.add(wait);
            });
        } else if (chunk.tag == runs_tag) {
            read_table(chunk.content, [&](ColumnReader& column) {
                RecordRun run;
                run_columns(column, run);
                builder.add(run);
            });
        }
        version1.read(chunk, builder);
    }

    void read_whole_chunks() {
        size_t used = 0;
        try {
            while (const auto chunk = decode_chunk(std::string_view(pending).substr(used))) {
                read_chunk(*chunk);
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

    /// Where and how the file breaks off; empty if it is whole.
    [[nodiscard]] std::string problem() const {
        const auto byte = [](size_t at) { return format_count(static_cast<std::int64_t>(at)); };
        if (!damage.empty()) {
            return fmt::format("{} is damaged at byte {}: {}", origin, byte(offset), damage);
        }
        if (!ended || !pending.empty()) {
            return fmt::format("{} is cut short at byte {}", origin, byte(offset + pending.size()));
        }
        return has_metadata ? "" : origin + " ends with no metadata";
    }
};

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
    state.read_whole_chunks();
}

bool TraceDecoder::is_whole() const {
    return state_->problem().empty();
}

Trace TraceDecoder::finish() {
    const std::string problem = state_->problem();
    if (!state_->has_metadata) {
        fail(ErrorKind::bad_input, "{}. Nothing whole comes before that.", problem);
    }
    const std::int64_t lost_blocks = state_->builder.settle();
    Trace trace = std::move(state_->builder.trace());
    if (!problem.empty() && lost_blocks > 0) {
        trace.notes.push_back({NoteCode::file_broken_blocks_lost, {problem, lost_blocks}});
    } else if (!problem.empty()) {
        trace.notes.push_back({NoteCode::file_broken, {problem}});
    }
    return trace;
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
