#pragma once

#include "core/base/remedy.h"

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace smscope {

enum class Severity {
    info,    ///< How the picture came about.
    warning, ///< Something is missing or assumed, or may mislead.
    error,   ///< A result is wrong, or data was lost.
};
std::string_view to_string(Severity severity);

/// Listed in note_codes.h, which only those who make or look for a note need.
enum class NoteCode : std::uint16_t;

using NoteValue = std::variant<std::int64_t, double, std::string>;

/// Something that the reader of a trace must see: a warning, an assumption or a loss. It stays a code and
/// its values until it is shown. The code's row in note_table.cpp gives its severity, sentence and remedy.
struct Note {
    NoteCode code{};
    std::vector<NoteValue> values;

    bool operator==(const Note&) const = default;
    bool operator<(const Note& other) const;
};

/// For JSON: "result_wrong".
std::string_view code_of(const Note& note);
Severity severity_of(const Note& note);
Remedy remedy_of(const Note& note);

/// The note's sentence, and then its remedy's advice.
std::string worded(const Note& note, Voice voice);
std::vector<std::string> worded(std::span<const Note> notes, Voice voice);

void add_once(std::vector<Note>& notes, Note note);

/// Saved as its code, its values and its plain wording. That wording is all that is left of a note whose
/// code the reader does not know, and all that format 1.0 has: such a note becomes a `saved_text`.
void to_json(nlohmann::json& json, const Note& note);
void from_json(const nlohmann::json& json, Note& note);

} // namespace smscope
