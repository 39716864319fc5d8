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

} // namespace

Json parse_json(std::string_view text, std::string_view origin) {
    constexpr int max_depth = 64;
    try {
        Json json = Json::parse(text, nullptr, true, true);
        if (is_deeper_than(json, max_depth)) {
            fail(ErrorKind::bad_input, "{}: nested more than {} deep.", origin, max_depth);
        }
        return json;
    } catch (const Json::exception& error) {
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
