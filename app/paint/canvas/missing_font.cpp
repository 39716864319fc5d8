#include "app/paint/canvas/missing_font.h"

#include "app/support/text.h"
#include "app/support/theme/theme.h"
#include "core/base/note_codes.h"
#include "core/timeline/text_numbers.h"

#include <QFontMetrics>

#include <unordered_map>

namespace smscope {
namespace {

bool hasGlyph(char32_t character) {
    // Joiners and the like are meant to show nothing.
    if (character < 0x100 || QChar::category(character) == QChar::Other_Format) {
        return true;
    }
    // Asking can mean loading every installed font.
    thread_local std::unordered_map<char32_t, bool> known;
    const auto [entry, isNew] = known.try_emplace(character);
    if (isNew) {
        entry->second = QFontMetrics(uiFont()).inFontUcs4(character);
    }
    return entry->second;
}

QString spelling(char32_t character) {
    const auto code = static_cast<std::uint32_t>(character);
    return toQt(code > 0xffff ? fmt::format("\\U{:08x}", code) : fmt::format("\\u{:04x}", code));
}

std::optional<char32_t> firstMissingIn(std::string_view text) {
    if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })) {
        return std::nullopt;
    }
    const std::u32string characters = plainText(text).toStdU32String();
    const auto missing = std::ranges::find_if_not(characters, hasGlyph);
    return missing == characters.end() ? std::nullopt : std::optional(*missing);
}

} // namespace

QString withMissingGlyphsSpelt(const QString& text) {
    if (std::ranges::all_of(text, [](QChar unit) { return unit.unicode() < 0x100; })) {
        return text;
    }
    QString spelt;
    for (const char32_t character : text.toStdU32String()) {
        spelt += hasGlyph(character) ? QString::fromUcs4(&character, 1) : spelling(character);
    }
    return spelt;
}

std::optional<Note> missingFontNote(const Timeline& timeline) {
    const Trace& trace = timeline.trace();
    TextNumbers names;
    names.number_of(trace.title);
    for (const LaunchIndex launch : timeline.kernels()) {
        names.number_of(trace.launches[launch].name);
    }
    for (const Span& span : trace.spans) {
        names.number_of(span.name);
    }
    for (const SharedText& name : names.texts()) {
        if (const std::optional<char32_t> missing = firstMissingIn(name)) {
            return Note{NoteCode::missing_font, {spelling(*missing).toStdString()}};
        }
    }
    return std::nullopt;
}

} // namespace smscope
