#include "core/formats/input/json_reader.h"

#include "core/base/text.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/numbers.h"

#include <algorithm>

namespace smscope {

static_assert(input_padding > simdjson::SIMDJSON_PADDING);

std::string_view JsonValue::key_at(const char* start) {
    const char* end = start;
    while (*end != '"') {
        end += *end == '\\' ? 2 : 1;
    }
    return {start, static_cast<size_t>(end - start)};
}

void JsonValue::check(simdjson::error_code error, std::string_view expected) const {
    if (error != simdjson::SUCCESS) {
        reader_->fail_at_place(
            last_ != nullptr ? last_ : place(),
            fmt::format("expected {} {}.", expected, last_ != nullptr ? "after this" : "here"));
    }
}

void JsonValue::fail_here(std::string_view message) const {
    reader_->fail_at_place(place(), message);
}

std::string_view JsonValue::text() {
    if (is_array() || is_object()) {
        std::string_view json;
        check(simdjson::to_json_string(value_).get(json), "a value");
        return json.substr(0, json.find_last_of("]}") + 1);
    }
    const std::string_view token = trim(token_);
    if (token.size() < 2 || !token.starts_with('"')) {
        return token == "null" ? std::string_view() : token;
    }
    // Kineto writes Windows paths with their backslashes unescaped.
    std::string_view content = token.substr(1, token.size() - 2);
    if (std::string_view unescaped; content.find('\\') != std::string_view::npos &&
                                    value_.get_string().get(unescaped) == simdjson::SUCCESS) {
        content = unescaped;
    }
    return content;
}

std::int64_t JsonValue::number(std::string_view what, int power) {
    const std::string_view written = text();
    const auto parsed = parse_scaled(trim(written), power);
    if (!parsed) {
        fail_here(fmt::format("{} is {}, but must be a number.", what,
                              written.empty() ? "empty" : excerpt(written)));
    }
    return parsed->value;
}

std::int64_t JsonValue::whole_number(std::string_view what, std::int64_t least, std::int64_t most) {
    const std::string_view written = trim(text());
    const auto parsed = whole_number_in(written, least, most);
    if (!parsed) {
        fail_here(not_a_whole_number(what, written, least, most));
    }
    return *parsed;
}

JsonReader::JsonReader(std::string text, std::string origin, const Progress& progress)
    : text_(std::move(text)), origin_(std::move(origin)) {
    tidy(progress);
    progress.step(-1, "Indexing");
    if (text_.capacity() < text_.size() + simdjson::SIMDJSON_PADDING) {
        text_.reserve(text_.size() + simdjson::SIMDJSON_PADDING);
    }
    if (const auto error = parser_.iterate(text_.data(), text_.size(), text_.capacity()).get(document_)) {
        fail(ErrorKind::bad_input, "{} is not valid JSON: {}", origin_, simdjson::error_message(error));
    }
}

JsonValue JsonReader::root() {
    document_.rewind();
    simdjson::ondemand::value value;
    if (document_.get_value().get(value) != simdjson::SUCCESS) {
        fail_at(origin_, 1, "expected an object in { } or a list in [ ].");
    }
    return {value, *this};
}

const std::vector<JsonReader::Member>& JsonReader::top_members() {
    if (!top_members_) {
        top_members_.emplace();
        if (JsonValue top = root(); !top.is_array()) {
            top.each_member([&](std::string_view key, JsonValue& value) {
                top_members_->push_back({key, value.is_array()});
            });
        }
    }
    return *top_members_;
}

bool JsonReader::has_top_member(std::string_view key) {
    return std::ranges::any_of(top_members(),
                               [&](const Member& member) { return is_named(member.key, key); });
}

size_t JsonReader::line_of(const char* place) {
    const size_t to = std::min(static_cast<size_t>(place - text_.data()), text_.size());
    const auto lines = [&](size_t a, size_t b) {
        return static_cast<size_t>(std::count(text_.data() + a, text_.data() + b, '\n'));
    };
    counted_lines_ =
        to >= counted_to_ ? counted_lines_ + lines(counted_to_, to) : counted_lines_ - lines(to, counted_to_);
    counted_to_ = to;
    return counted_lines_;
}

/// Finds the closing quote. Control characters on the way, which simdjson would refuse, become spaces.
size_t JsonReader::end_of_string(size_t open) {
    for (size_t at = open + 1; at < text_.size() && text_[at] != '\n'; ++at) {
        if (text_[at] == '"') {
            return at;
        }
        if (text_[at] == '\\' && at + 1 < text_.size()) {
            ++at;
        }
        if (static_cast<unsigned char>(text_[at]) < ' ') {
            text_[at] = ' ';
        }
    }
    fail_at_place(&text_[open], "a string starts here and does not end. Is the file cut short?");
}

/// Returns the place of the comment's last letter.
size_t JsonReader::blank_comment(size_t start) {
    const bool is_block = text_.compare(start, 2, "/*") == 0;
    if (!is_block && text_[start] != '#' && text_.compare(start, 2, "//") != 0) {
        fail_at_place(&text_[start], "a '/' stands outside any string or comment.");
    }
    const size_t close = is_block ? text_.find("*/", start + 2) : text_.find_first_of("\r\n", start);
    if (is_block && close == std::string::npos) {
        fail_at_place(&text_[start], "a comment starts here and does not end.");
    }
    const size_t end = is_block ? close + 2 : std::min(close, text_.size());
    std::replace_if(
        text_.data() + start, text_.data() + end, [](char letter) { return letter != '\n'; }, ' ');
    return end - 1;
}

void JsonReader::blank_trailing_comma(size_t at) {
    if (text_[at] == ',') {
        text_[at] = ' ';
    }
}

/// Blanks what strict JSON forbids, keeping lines where they are, and checks the brackets: simdjson skips
/// over what is not asked for without checking it, and could not name the line.
void JsonReader::tidy(const Progress& progress) {
    std::vector<size_t> open;
    size_t last = 0; // The last character that counts.
    bool ended = false;
    size_t next_report = 0;
    for (size_t at = 0; at < text_.size(); ++at) {
        const char letter = text_[at];
        if (letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t') {
            continue;
        }
        if (letter == '/' || letter == '#') {
            at = blank_comment(at);
            continue;
        }
        if (ended || letter == '\\') {
            fail_at_place(&text_[at],
                          ended ? "there is more text after the end of the JSON. Keep one trace to a file."
                                : "a '\\' stands outside any string.");
        }
        if (letter == '"') {
            at = end_of_string(at);
        } else if (letter == '{' || letter == '[') {
            open.push_back(at);
            if (open.size() > max_json_depth) {
                fail_at_place(&text_[at],
                              fmt::format("the JSON nests more than {} deep, the limit.", max_json_depth));
            }
            if (at >= next_report) {
                progress.step(fraction_at(&text_[at]), "Checking");
                next_report = at + (size_t{8} << 20);
            }
        } else if (letter == '}' || letter == ']') {
            if (open.empty() || text_[open.back()] != (letter == '}' ? '{' : '[')) {
                fail_at_place(&text_[at],
                              fmt::format("this '{}' does not match the bracket before it.", letter));
            }
            open.pop_back();
            ended = open.empty();
            blank_trailing_comma(last);
        }
        last = at;
    }
    // The Chrome format lets a tracer that was killed leave its list open.
    if (open.size() == 1 && text_[open.back()] == '[') {
        blank_trailing_comma(last);
        text_ += ']';
    } else if (!open.empty()) {
        fail_at_place(&text_[last], "the file ends here with a bracket still open. It is cut short.");
    }
}

} // namespace smscope
