#include "app/support/text.h"

#include "core/base/text.h"

#include <QStringList>

namespace smscope {
namespace {

QString shortened(std::string_view line, size_t mostBytes) {
    const QString start = toQt(printable(line.substr(0, mostBytes)));
    return line.size() > mostBytes ? start + "…" : start;
}

} // namespace

QString plainText(std::string_view utf8) {
    // A templated kernel's name can run to 100 KB, which takes Qt a second to lay out.
    return shortened(utf8, 2000);
}

QString plainLines(std::string_view utf8) {
    QStringList lines;
    for (const std::string_view line : split(utf8, '\n')) {
        lines << shortened(line, 8000);
    }
    return lines.join('\n');
}

QString messageOf(const Error& error) {
    return plainLines(worded(error, Voice::plain));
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
