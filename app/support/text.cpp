#include "app/support/text.h"

#include "core/base/text.h"

#include <QStringList>

namespace smscope {

QString plainText(std::string_view utf8) {
    // A templated kernel's name can run to 100 KB, which takes Qt a second to lay out.
    constexpr size_t mostBytes = 2000;
    QString plain = toQt(utf8.substr(0, mostBytes));
    for (QChar& character : plain) {
        if (character.category() == QChar::Other_Control || character.isSpace() ||
            character.isNonCharacter()) {
            character = ' ';
        }
    }
    return plain;
}

QString plainLines(std::string_view utf8) {
    QStringList lines;
    for (const std::string_view line : split(utf8, '\n')) {
        lines << plainText(line);
    }
    return lines.join('\n');
}

QString capitalized(std::string_view utf8) {
    const QString text = plainText(utf8);
    return text.left(1).toUpper() + text.mid(1);
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p>" + text.toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

QString menuText(QString text) {
    return text.replace('&', "&&");
}

} // namespace smscope
