#pragma once

#include "core/base/progress.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/names.h"

#include <simdjson.h>

#include <optional>
#include <vector>

namespace smscope {

class JsonReader;

/// A value that can be read once, front to back. Its errors name the file and the line.
class JsonValue {
public:
    JsonValue(simdjson::ondemand::value value, JsonReader& reader)
        : value_(value), token_(value_.raw_json_token()), reader_(&reader) {}

    [[nodiscard]] bool is_object() const { return token_.starts_with('{'); }
    [[nodiscard]] bool is_array() const { return token_.starts_with('['); }
    [[nodiscard]] const char* place() const { return token_.data(); }

    /// Calls `visit(key, value)`. Compare keys with is_named().
    template <typename Visit>
    void each_member(const Visit& visit) {
        simdjson::ondemand::object object;
        check(value_.get_object().get(object), "an object in { }");
        for (auto member : object) {
            simdjson::ondemand::field field;
            check(std::move(member).get(field), "a key in double quotes, a colon and a value");
            JsonValue inner(field.value(), *reader_);
            visit(key_at(field.key().raw()), inner);
            last_ = inner.place();
        }
    }

    template <typename Visit>
    void each_element(const Visit& visit) {
        simdjson::ondemand::array array;
        check(value_.get_array().get(array), "a list in [ ]");
        for (auto element : array) {
            simdjson::ondemand::value value;
            check(element.get(value), "a comma and a value");
            JsonValue inner(value, *reader_);
            visit(inner);
            last_ = inner.place();
        }
    }

    /// A string's content, a number as written, or a list or object as JSON; empty for null. It lives as
    /// long as the reader.
    std::string_view text();
    /// A number, quoted or not, times 10^power.
    std::int64_t number(std::string_view what, int power = 0);
    std::int64_t whole_number(std::string_view what, std::int64_t least, std::int64_t most);

    [[noreturn]] void fail_here(std::string_view message) const;

private:
    static std::string_view key_at(const char* start);
    void check(simdjson::error_code error, std::string_view expected) const;

    simdjson::ondemand::value value_;
    std::string_view token_;
    JsonReader* reader_;
    const char* last_ = nullptr; ///< The last member read, which is where a missing comma is.
};

/// Reads JSON with comments and trailing commas, at simdjson's speed and without building a tree.
class JsonReader {
public:
    JsonReader(std::string text, std::string origin, const Progress& progress);

    /// The top-level object or list, from its start again.
    JsonValue root();

    struct Member {
        std::string_view key;
        bool is_list = false;
    };
    /// The top-level object's, by which a file's kind is told. None if the top level is a list.
    const std::vector<Member>& top_members();
    /// `key` is a plain_name().
    bool has_top_member(std::string_view key);

    /// For a kind of file that its top-level keys do not tell.
    [[nodiscard]] std::string_view start_of_text(size_t most) const {
        return std::string_view(text_).substr(0, most);
    }

    [[nodiscard]] const std::string& origin() const { return origin_; }
    /// With its comments blanked.
    [[nodiscard]] std::string_view text() const { return text_; }
    /// Constant time on average for places that come in order.
    size_t line_of(const char* place);
    [[nodiscard]] double fraction_at(const char* place) const {
        return double(place - text_.data()) / double(text_.size());
    }
    [[noreturn]] void fail_at_place(const char* place, std::string_view message) {
        fail_at(origin_, line_of(place), message);
    }

private:
    void tidy(const Progress& progress);
    size_t end_of_string(size_t open);
    size_t blank_comment(size_t start);
    void blank_trailing_comma(size_t at);

    std::string text_;
    std::string origin_;
    simdjson::ondemand::parser parser_;
    simdjson::ondemand::document document_;
    std::optional<std::vector<Member>> top_members_;
    size_t counted_to_ = 0;
    size_t counted_lines_ = 1;
};

} // namespace smscope
