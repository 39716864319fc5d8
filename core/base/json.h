#pragma once

#include "core/base/dim3.h"

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smscope {

using Json = nlohmann::json;

/// Parses JSON with comments and trailing commas. An error names `origin`, the line and the column.
Json parse_json(std::string_view text, std::string_view origin);
/// Never throws: bytes that are not UTF-8 are replaced.
std::string dump_json(const Json& json, int indent = -1);
/// A string without its quotes; anything else as it is written.
std::string text_of(const Json& json);

/// A number, or a list of up to three, or a string such as "16x16".
void from_json(const Json& json, Dim3& shape);
void to_json(Json& json, const Dim3& shape);

template <typename T>
Json json_or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

/// Leaves `value` alone when the key is absent or null.
template <typename T>
void read_key(const Json& object, const char* key, T& value) {
    if (const auto found = object.find(key); found != object.end() && !found->is_null()) {
        found->get_to(value);
    }
}

template <typename T>
void read_key(const Json& object, const char* key, std::optional<T>& value) {
    if (const auto found = object.find(key); found != object.end() && !found->is_null()) {
        value = found->template get<T>();
    }
}

/// Writes nothing for an empty optional.
template <typename T>
void write_key(Json& object, const char* key, const std::optional<T>& value) {
    if (value) {
        object[key] = *value;
    }
}

/// Fails on the first key of `object` that is not `known`, naming `place` and the likely key.
void reject_unknown_keys(const Json& object, const std::vector<std::string>& known, std::string_view place);

} // namespace smscope
