#include "core/base/json.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>

namespace smscope {

namespace {

/// Copying and printing a Json recurse, so its depth must be bounded. Parsing does not recurse.
bool is_deeper_than(const Json& json, int depth) {
    return json.is_structured() &&
           (depth == 0 || std::any_of(json.begin(), json.end(),
                                      [&](const Json& child) { return is_deeper_than(child, depth - 1); }));
}

/// The place just past the string or comment that starts at `at`; `at` itself if neither does.
size_t past_string_or_comment(std::string_view text, size_t at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) {
        return std::min(text.find_first_of("\r\n", at), text.size());
    }
    if (rest.starts_with("/*")) {
        return std::min(text.find("*/", at + 2), text.size() - 2) + 2;
    }
    if (!rest.starts_with('"')) {
        return at;
    }
    for (++at; at < text.size() && text[at] != '"'; ++at) {
        at += text[at] == '\\' ? 1 : 0;
    }
    return at + 1;
}

/// The library knows comments, but not a comma after the last item. Such a comma becomes a space, so that
/// errors still name the right line and column.
std::string without_trailing_commas(std::string text) {
    size_t last_token = 0;
    for (size_t at = 0; at < text.size();) {
        const char letter = text[at];
        if ((letter == '}' || letter == ']') && text[last_token] == ',') {
            text[last_token] = ' ';
        }
        if (std::string_view(" \t\r\n/").find(letter) == std::string_view::npos) {
            last_token = at;
        }
        at = std::max(past_string_or_comment(text, at), at + 1);
    }
    return text;
}

Json parse_as_typed(std::string_view text) {
    constexpr bool ignore_comments = true;
    constexpr bool may_throw = true;
    Json json = Json::parse(text, nullptr, !may_throw, ignore_comments);
    if (json.is_discarded()) {
        json = Json::parse(without_trailing_commas(std::string(text)), nullptr, may_throw, ignore_comments);
    }
    return json;
}

} // namespace

Json parse_json(std::string_view text, std::string_view origin) {
    constexpr int max_depth = 64;
    if (trim(text).empty()) {
        fail(ErrorKind::bad_input, "{} is empty.", origin);
    }
    try {
        Json json = parse_as_typed(text);
        if (is_deeper_than(json, max_depth)) {
            fail(ErrorKind::bad_input, "{}: nested more than {} deep.", origin, max_depth);
        }
        return json;
    } catch (const Json::exception& error) {
        // The library starts with its own name for the error, in brackets.
        const std::string_view what = error.what();
        fail(ErrorKind::bad_input, "{}: {}.", origin, what.substr(what.find("] ") + 2));
    }
}

std::string dump_json(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string text_of(const Json& json) {
    return json.is_string() ? json.get<std::string>() : dump_json(json);
}

void from_json(const Json& json, Dim3& shape) {
    std::vector<std::string> parts;
    for (const Json& part : json.is_array() ? json : Json::array({json})) {
        parts.push_back(text_of(part));
    }
    shape = parse_dim3(join(parts, "x"));
}

void to_json(Json& json, const Dim3& shape) {
    if (shape.z != 1) {
        json = {shape.x, shape.y, shape.z};
    } else if (shape.y != 1) {
        json = {shape.x, shape.y};
    } else {
        json = shape.x;
    }
}

void reject_unknown_keys(const Json& object, const std::vector<std::string>& known, std::string_view place) {
    if (!object.is_object()) {
        fail(ErrorKind::bad_input, "{}: expected an object in braces, not {:.40}.", place, dump_json(object));
    }
    for (const auto& item : object.items()) {
        if (std::ranges::find(known, item.key()) == known.end()) {
            const std::string near = suggestion(item.key(), known);
            fail(ErrorKind::bad_input, "{}: unknown key '{}'.{}", place, item.key(),
                 near.empty() ? " The keys are: " + join(known, ", ") + "." : near);
        }
    }
}

} // namespace smscope
