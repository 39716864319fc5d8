#pragma once

#include "core/base/error.h"

#include <QString>

#include <filesystem>
#include <string_view>

namespace smscope {

// Exact conversions, for values that go back into the program: paths, keys and what a field edits.

inline QString toQt(std::string_view utf8) {
    return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}
inline std::filesystem::path toPath(const QString& path) {
    return path.toStdU16String();
}
inline QString fromPath(const std::filesystem::path& path) {
    return QString::fromStdU16String(path.u16string());
}

// Names and messages come from files, so whatever is shown or drawn goes through plainText().

/// One line with no control characters, cut to a length that is quick to lay out.
QString plainText(std::string_view utf8);
/// plainText() of each line, for a message or a description.
QString plainLines(std::string_view utf8);
/// plainLines() of the error's message and advice.
QString messageOf(const Error& error);
/// plainText() with a capital first letter.
QString capitalized(std::string_view utf8);

// Tooltips, buttons and menus read markup in their text. These keep plain text as it is there.

/// Also makes the tooltip wrap.
QString plainToolTip(const QString& text);
/// For a button or a menu entry, in which '&' would mark a shortcut.
QString menuText(QString text);

} // namespace smscope
