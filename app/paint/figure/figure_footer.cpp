#include "app/paint/canvas/missing_font.h"
#include "app/paint/figure/page.h"
#include "app/support/text.h"

#include <ranges>

namespace smscope {
namespace {

/// The first few that differ.
QStringList notesToPrint(const Scene& scene, Voice voice, bool needsFonts) {
    constexpr size_t maxNotes = 8;
    std::vector<Note> notes;
    const auto add = [&](const std::vector<Note>& more) {
        for (size_t i = 0; i < more.size() && notes.size() < maxNotes; ++i) {
            if (std::ranges::find(notes, more[i]) == notes.end()) {
                notes.push_back(more[i]);
            }
        }
    };
    for (const Timeline* timeline : scene.timelines()) {
        if (const auto note = needsFonts ? missingFontNote(*timeline) : std::nullopt) {
            add({*note});
        }
        add(timeline->trace().notes);
        std::ranges::for_each(timeline->trace().launches, add, &LaunchTrace::notes);
    }
    QStringList sentences;
    for (const Note& note : notes) {
        sentences << plainText(worded(note, voice));
    }
    sentences.removeDuplicates();
    return sentences;
}

/// A finding's title, and its explanation, whose first line goes beside that.
struct FindingLines {
    QString title;
    QStringList explanation;
};

QStringList flowedTitles(const Page& page, const std::vector<WordedFinding>& findings) {
    constexpr int maxLines = 4;
    QStringList titles;
    for (const WordedFinding& finding : findings) {
        titles << plainText(finding.title) + '.';
    }
    return page.flowed(titles, " ", maxLines, Ink::strong);
}

/// Each gets a line for its title, and the first ones their explanations too, as far as there is room. If
/// even that is too much, the titles share lines.
std::vector<FindingLines> findingsThatFit(const Page& page, const std::vector<WordedFinding>& findings) {
    constexpr int maxLinesInAll = 7;
    constexpr int maxLinesEach = 4;
    const double width = page.free().width();
    std::vector<FindingLines> fitting;
    qsizetype spare = std::min(page.spareLines(), maxLinesInAll) - std::ssize(findings);
    if (spare < 0) {
        for (const QString& titles : flowedTitles(page, findings)) {
            fitting.push_back({titles, {QString()}});
        }
        return fitting;
    }
    for (const WordedFinding& finding : findings) {
        const QString title = plainText(finding.title) + '.';
        const double besideTitle = width - page.ink.widthOf(title, Ink::strong) - 0.5 * page.em;
        QStringList explanation = page.wrapped(plainText(finding.text), besideTitle, width, maxLinesEach);
        // Half an explanation is worse than the title alone.
        if (explanation.size() - 1 > spare || page.ink.widthOf(explanation.back()) > width) {
            explanation = QStringList{QString()};
        }
        spare -= explanation.size() - 1;
        fitting.push_back({title, explanation});
    }
    return fitting;
}

} // namespace

void paintFigureNotes(Page& page, const Scene& scene, Voice voice) {
    const QStringList notes = notesToPrint(scene, voice, page.ink.needsFonts());
    if (notes.isEmpty()) {
        return;
    }
    const double width = page.free().width() / 0.92; // They are in the small font.
    const QStringList lines =
        page.wrapped(notes.join(' '), width, width, std::clamp(page.spareLines(), 1, 3));
    for (const QString& line : lines | std::views::reverse) {
        page.ink.text(page.takeBottom(0.9 * page.lineHeight), Qt::AlignLeft, line, page.theme.mutedText,
                      Ink::small);
    }
    page.takeBottom(0.4 * page.em);
}

int leastLinesOfFindings(const Page& page, const std::vector<WordedFinding>& findings) {
    return static_cast<int>(flowedTitles(page, findings).size());
}

void paintFigureFindings(Page& page, const std::vector<WordedFinding>& findings) {
    const std::vector<FindingLines> fitting = findingsThatFit(page, findings);
    if (fitting.empty()) {
        return;
    }
    double lines = 0;
    for (const FindingLines& finding : fitting) {
        lines += static_cast<double>(finding.explanation.size());
    }
    QRectF line = page.takeBottom(lines * page.lineHeight);
    line.setHeight(page.lineHeight);
    page.takeBottom(0.5 * page.em);
    for (const auto& [title, explanation] : fitting) {
        double indent =
            page.ink.text(line, Qt::AlignLeft, title, page.theme.warning, Ink::strong) + 0.5 * page.em;
        for (const QString& part : explanation) {
            page.ink.text(line.adjusted(indent, 0, 0, 0), Qt::AlignLeft, part, page.theme.text);
            line.translate(0, page.lineHeight);
            indent = 0;
        }
    }
}

} // namespace smscope
