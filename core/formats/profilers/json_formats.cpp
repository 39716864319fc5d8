#include "core/formats/profilers/json_formats.h"

#include "core/base/text.h"
#include "core/formats/profilers/readers.h"

namespace smscope {
namespace {

std::string_view after_blanks_and_comments(std::string_view text) {
    while (true) {
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
        const bool is_block = text.starts_with("/*");
        if (!is_block && !text.starts_with("//") && !text.starts_with('#')) {
            return text;
        }
        const size_t end = is_block ? text.find("*/", 2) : text.find_first_of("\r\n");
        text.remove_prefix(end == std::string_view::npos ? text.size() : end + (is_block ? 2 : 1));
    }
}

bool mentions_key(std::string_view lower_text, std::string_view key) {
    return lower_text.find(fmt::format("\"{}\"", key)) != std::string_view::npos;
}

enum class JsonFormat { unknown, chrome, examiner, rocprof, scenario };

JsonFormat format_of_json(JsonReader& reader) {
    JsonValue root = reader.root();
    if (root.is_array()) {
        return JsonFormat::chrome;
    }
    JsonFormat format = JsonFormat::unknown;
    root.each_member([&](std::string_view key, JsonValue& value) {
        if (is_named(key, "traceevents")) {
            format = JsonFormat::chrome;
        } else if (format != JsonFormat::unknown) {
            return;
        } else if (is_named(key, "times") && value.is_array()) {
            format = JsonFormat::examiner;
        } else if (is_named(key, "dispatches") || (parse_number(key) && value.is_array())) {
            format = JsonFormat::rocprof;
        } else if (is_named(key, "launches")) {
            format = JsonFormat::scenario;
        }
    });
    return format;
}

std::variant<Imported, Profile> parse_json_trace(std::string text, const std::string& origin,
                                                 const Progress& progress) {
    JsonReader reader(std::move(text), origin, progress);
    switch (format_of_json(reader)) {
    case JsonFormat::chrome:
        return read_chrome_events(reader, progress);
    case JsonFormat::examiner:
        return read_examiner_log(reader);
    case JsonFormat::rocprof:
        return read_rocprof_occupancy(reader, progress);
    case JsonFormat::scenario:
        fail(ErrorKind::bad_input, Remedy{Remedy::Action::run_as_scenario, origin},
             "{} is a scenario or a report, not a trace.", origin);
    case JsonFormat::unknown:
        break;
    }
    fail(ErrorKind::bad_input,
         "{} is JSON of no kind that smscope reads. It has no \"traceEvents\" (PyTorch, Chrome), \"times\" "
         "(cuda_scheduling_examiner) or \"dispatches\" (rocprofv3's occupancy.json).",
         origin);
}

} // namespace

bool looks_like_json(std::string_view text) {
    text = after_blanks_and_comments(text);
    if (text.starts_with('[')) {
        // A build log or a title can start with "[ 50%]".
        text = after_blanks_and_comments(text.substr(1));
        return text.starts_with('{') || text.starts_with(']') || text.starts_with('[');
    }
    return text.starts_with('{');
}

bool is_scenario_json(std::string_view text) {
    // By its keys alone, so that a scenario with a mistake in it gets the scenario reader's message.
    const std::string lower = to_lower(text);
    const auto mentions = [&](std::string_view key) { return mentions_key(lower, key); };
    const bool is_trace =
        mentions("traceevents") || mentions("ph") || mentions("times") || mentions("dispatches");
    constexpr size_t empty_object = 8;
    return !is_trace && after_blanks_and_comments(text).starts_with('{') &&
           (mentions("launches") || mentions("device") || mentions("sm_count") ||
            text.size() <= empty_object);
}

bool is_examiner_config(std::string_view text) {
    return mentions_key(text, "benchmarks") && !mentions_key(text, "times");
}

Imported read_json_trace(std::string text, const std::string& origin, const Progress& progress) {
    auto parsed = parse_json_trace(std::move(text), origin, progress);
    if (auto* profile = std::get_if<Profile>(&parsed)) {
        return import_profile(std::move(*profile), origin, progress);
    }
    return std::get<Imported>(std::move(parsed));
}

} // namespace smscope
