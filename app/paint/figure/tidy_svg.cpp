#include "app/paint/figure/tidy_svg.h"

#include <QFile>
#include <QRegularExpression>

namespace smscope {
namespace {

QByteArray fontFace(const char* file, int weight) {
    QFile font(QStringLiteral(":/fonts/") + file);
    const QByteArray data = font.open(QIODevice::ReadOnly) ? font.readAll().toBase64() : QByteArray();
    return "@font-face{font-family:Inter;font-weight:" + QByteArray::number(weight) +
           ";src:url(data:font/otf;base64," + data + ")}\n";
}

/// Qt writes both coordinates of every corner, though nearly all our lines are level or upright.
QString shortenedPath(QStringView path) {
    QString shorter;
    QStringView lastX;
    QStringView lastY;
    for (const QStringView step : path.tokenize(u' ', Qt::SkipEmptyParts)) {
        const qsizetype comma = std::max<qsizetype>(step.indexOf(u','), 1);
        const QStringView x = step.mid(1, comma - 1);
        const QStringView y = step.mid(comma + 1);
        const bool isLine = step.front() == u'L';
        if (isLine && x == lastX) {
            shorter.append(u'V').append(y);
        } else if (isLine && y == lastY) {
            shorter.append(u'H').append(x);
        } else if (step.front().isLetter()) {
            shorter.append(step);
        } else {
            shorter.append(u' ').append(step);
        }
        const bool isCorner = isLine || step.front() == u'M';
        lastX = isCorner ? x : QStringView();
        lastY = isCorner ? y : QStringView();
    }
    return shorter;
}

/// Replaces the first group of each match with what `rewrite` makes of it.
template <typename Rewrite>
QString rewritten(const QString& text, const QRegularExpression& pattern, Rewrite rewrite) {
    QString result;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : pattern.globalMatch(text)) {
        result += QStringView(text).mid(done, match.capturedStart(1) - done);
        result += rewrite(match.capturedView(1));
        done = match.capturedEnd(1);
    }
    return result.append(QStringView(text).mid(done));
}

/// Qt repeats the whole state of the painter for every group.
QString withoutDefaults(QStringView groupTag) {
    static const QRegularExpression restated(
        R"re(\s(?:(?:fill|stroke)-opacity="1"|font-style="normal"|transform="matrix\(1,0,0,1,0,0\)"|font-(?:family|size|weight)="[^"]*"))re");
    return groupTag.toString().remove(restated);
}

} // namespace

QByteArray tidiedSvg(const QByteArray& svg) {
    // Text is escaped, so a tag's opening can only be Qt's own.
    static const QRegularExpression pathData(R"re(<path [^<>]*? d="([^"]*))re");
    static const QRegularExpression emptyGroup(R"(<g [^<>]*>\s*</g>\s*)");
    static const QRegularExpression groupTag(R"((<g [^<>]*>))");
    static const QRegularExpression fontFamily(R"re((<text [^<>]*font-family=")[^"]*)re");

    QString text = rewritten(QString::fromUtf8(svg), pathData, shortenedPath);
    text.remove(emptyGroup);
    text = rewritten(text, groupTag, withoutDefaults);
    // For viewers that ignore the embedded font.
    text.replace(fontFamily, R"(\1Inter, Helvetica, Arial, sans-serif)");
    const QByteArray style = "<style>\n" + fontFace("Inter-Regular.otf", 400) +
                             fontFace("Inter-SemiBold.otf", 600) +
                             "text{font-variant-ligatures:none}\n</style>";
    return text.toUtf8().replace("<defs>", "<defs>\n" + style);
}

} // namespace smscope
