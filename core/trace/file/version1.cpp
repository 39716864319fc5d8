#include "core/trace/file/version1.h"

#include "core/base/json_numbers.h"
#include "core/trace/file/columns.h"

namespace smscope {
namespace {

/// One JSON object of the file. Every key is optional.
struct Version1Object {
    const Json& json;
    TextPool& texts;

    void read(const char* key, auto& field) const {
        if (has_oversized_float(json, key)) {
            fail(ErrorKind::bad_input, "'{}' is not a whole number", key);
        }
        read_key(json, key, field);
    }

    void read(const char* key, SharedText& field) const {
        std::string text;
        read(key, text);
        field = texts.shared(text);
    }

    void read_time(TimeRange& time) const {
        read("start", time.start);
        read("end", time.end);
        check_time(time);
    }

    /// `names` are those of `choices`. Any other reads as the first.
    template <typename T, size_t Count>
    void read_choice(const char* key, T& field, const std::array<T, Count>& choices,
                     std::initializer_list<std::string_view> names) const {
        if (json.contains(key) && !json[key].is_null()) {
            const auto* found = std::ranges::find(names, text_of(json[key]));
            field = choices.at(found == names.end() ? 0 : static_cast<size_t>(found - names.begin()));
        }
    }
};

void read_version1_shape(const Version1Object& object, BlockShape& shape) {
    object.read("threads", shape.threads);
    object.read("regs", shape.regs);
    object.read("smem", shape.smem_bytes);
    object.read("barriers", shape.barriers);
    object.read("carveout", shape.carveout);
    object.read("smem_config", shape.smem_config);
    object.read("sgprs", shape.sgprs);
    object.read("agprs", shape.agprs);
    object.read("wave", shape.wave);
    object.read("cu_mode", shape.cu_mode);
}

void read_version1_measurements(const Version1Object& object, Measurements& measured) {
    object.read("cupti_ns", measured.cupti_ns);
    object.read("probed_ns", measured.probed_ns);
    object.read("unprobed_ns", measured.unprobed_ns);
    object.read("unprobed_samples_ns", measured.unprobed_samples_ns);
    object.read("unprobed_regs", measured.unprobed_regs);
    object.read("unprobed_blocks_per_sm", measured.unprobed_blocks_per_sm);
    object.read("local_bytes", measured.local_bytes);
    object.read_choice("result", measured.result, stored_results, {"unchecked", "right", "wrong"});
    object.read("distorted", measured.distorted);
}

Wait version1_wait(const Version1Object& object) {
    Wait wait;
    object.read_choice("reason", wait.reason, stored_wait_reasons,
                       {"resources", "stream_order", "earlier_launch", "higher_priority", "smem_config"});
    object.read_time(wait.time);
    object.read("behind", wait.behind);
    return wait;
}

LaunchTrace version1_launch(const Version1Object& object) {
    const auto& [json, texts] = object;
    LaunchTrace launch;
    object.read("name", launch.name);
    object.read_choice("source", launch.source, stored_sources, {"estimated", "measured", "simulated"});
    object.read("device", launch.device);
    object.read("process", launch.process);
    object.read("stream", launch.stream);
    object.read("priority", launch.priority);
    object.read("issued", launch.issued);
    object.read_time(launch.time);
    object.read("grid", launch.grid);
    object.read("cluster", launch.cluster);
    object.read_choice("detail", launch.detail, stored_details,
                       {"unrecorded", "complete", "ends_inferred", "on_demand"});
    object.read("dropped_blocks", launch.dropped_blocks);
    object.read("notes", launch.notes);
    if (json.contains("shape")) {
        read_version1_shape({json["shape"], texts}, launch.shape.emplace());
    }
    if (json.contains("measurements")) {
        read_version1_measurements({json["measurements"], texts}, launch.measurements.edit());
    }
    for (const Json& wait : json.value("waits", Json::array())) {
        launch.waits.push_back(version1_wait({wait, texts}));
    }
    std::map<std::string, std::string> tags;
    object.read("tags", tags);
    for (const auto& [key, text] : tags) {
        launch.tags.set(key, texts.shared(text));
    }
    return launch;
}

Span version1_span(const Version1Object& object) {
    Span span;
    object.read_choice("kind", span.kind, stored_span_kinds, {"range", "copy", "host_wait"});
    object.read("name", span.name);
    object.read_time(span.time);
    object.read("device", span.device);
    object.read("process", span.process);
    object.read("track", span.track);
    object.read("bytes", span.bytes);
    return span;
}

/// Takes the next column, which holds differences, and gives `set` each item with its value.
void take_differences(std::string_view& bytes, auto& items, auto set) {
    std::string_view column = take_sized(bytes);
    Differences differences;
    for (auto& item : items) {
        set(item, differences.take(column));
    }
}

/// Takes a column of starts, and one of lengths.
void take_times(std::string_view& bytes, auto& items) {
    take_differences(bytes, items, [](auto& item, Ticks start) { item.start = start; });
    std::string_view lengths = take_sized(bytes);
    for (auto& item : items) {
        item.end = static_cast<Ticks>(static_cast<std::uint64_t>(item.start) + take_varint(lengths));
    }
}

RecordRun take_version1_run(std::string_view& bytes, bool has_simds) {
    constexpr std::uint64_t block_columns = 5;
    constexpr std::uint64_t clock_columns = 2;
    RecordRun run{.launch = take_varint(bytes)};
    const std::uint64_t count = take_varint(bytes);
    std::uint64_t columns = take_varint(bytes);
    if (columns < block_columns || count > bytes.size() / block_columns) {
        fail(ErrorKind::bad_input, "a run of blocks does not match its chunk");
    }

    run.blocks.resize(count);
    take_differences(bytes, run.blocks, [](Block& block, auto index) { block.index = std::uint32_t(index); });
    take_differences(bytes, run.blocks, [](Block& block, auto sm) { block.sm = std::uint16_t(sm); });
    take_differences(bytes, run.blocks, [&](Block& block, auto simd) {
        block.simd = has_simds ? std::optional(static_cast<Simd>(simd)) : std::nullopt;
    });
    take_times(bytes, run.blocks);
    for (const Block& block : run.blocks) {
        check_time({block.start, block.end});
    }
    columns -= block_columns;

    if (columns >= clock_columns) {
        run.clocks.resize(count);
        take_times(bytes, run.clocks);
        columns -= clock_columns;
    }
    for (; columns > 0; --columns) {
        take_sized(bytes);
    }
    return run;
}

} // namespace

void Version1Reader::read(const Chunk& chunk, TraceBuilder& builder) {
    if (chunk.tag == metadata_tag) {
        read_key(parse_json(chunk.content, "the metadata"), "blocks_are_waves", has_simds_);
    } else if (chunk.tag == "LNCH") {
        for (const Json& json : parse_json(chunk.content, "a list of launches")) {
            const Version1Object object{json, texts_};
            StoredCounts stored;
            object.read("stored_blocks", stored.blocks);
            builder.add(version1_launch(object), stored);
        }
    } else if (chunk.tag == "SPAN") {
        for (const Json& json : parse_json(chunk.content, "a list of ranges")) {
            builder.add(version1_span({json, texts_}));
        }
    } else if (chunk.tag == "BLKS") {
        for (std::string_view bytes = chunk.content; !bytes.empty();) {
            builder.add(take_version1_run(bytes, has_simds_));
        }
    }
}

} // namespace smscope
