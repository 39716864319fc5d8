#pragma once

#include "core/base/json.h"

#include <fmt/core.h>

#include <functional>
#include <utility>

namespace smscope {

inline Json text_or_null(std::string_view text) {
    return text.empty() ? Json() : Json(text);
}

/// Writes an object with a line for each member and each list item. No tree of a million launches is built.
class JsonLines {
public:
    explicit JsonLines(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

    void add(std::string_view key, const Json& value) {
        start_member(key);
        write_(dump_json(value));
    }

    template <typename Items, typename ToJson>
    void add_list(std::string_view key, const Items& items, ToJson to_json) {
        start_member(key);
        for (const auto& item : items) {
            write_(&item == &items.front() ? "[\n    " : ",\n    ");
            write_(dump_json(to_json(item)));
        }
        write_(items.empty() ? "[]" : "\n  ]");
    }

    void finish() { write_("\n}\n"); }

private:
    void start_member(std::string_view key) {
        write_(fmt::format("{}\n  \"{}\": ", std::exchange(before_member_, ','), key));
    }

    std::function<void(std::string_view)> write_;
    char before_member_ = '{';
};

} // namespace smscope
