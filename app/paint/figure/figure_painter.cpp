#include "app/paint/figure/figure_painter.h"

#include "app/paint/canvas.h"
#include "app/paint/coloring.h"
#include "app/paint/describe.h"
#include "app/paint/ink.h"
#include "app/paint/paint.h"
#include "app/support/text.h"
#include "core/base/units.h"

#include <QRegularExpression>

#include <cmath>
#include <numeric>
#include <ranges>

namespace smscope {
namespace {

constexpr double mmPerInch = 25.4;
constexpr size_t maxListedLaunches = 4;

QSizeF millimetresOf(const Figure& figure) {
    return QSizeF(figure.size) * (figure.widthMm > 0 ? figure.widthMm / figure.size.width() : mmPerInch / 96);
}

QString deviceSummary(const Timeline& timeline) {
    const Trace& trace = timeline.trace();
    QStringList kinds;
    for (const Device& device : trace.devices) {
        const QString name = device.name.empty() ? QStringLiteral("Unknown GPU") : plainText(device.name);
        kinds << (device.sm_count > 0
                      ? name + ", " + plainText(format_count(device.sm_count, words_for(device.arch).sm))
                      : name);
    }
    QStringList parts;
    for (const QString& kind : std::as_const(kinds)) {
        parts << (kinds.count(kind) > 1 ? QStringLiteral("%1 × %2").arg(kinds.count(kind)).arg(kind) : kind);
    }
    parts.removeDuplicates();
    return parts.join("; ");
}

/// Device, length and what was launched, on one line where a single launch allows.
QString traceSummary(const Scene& scene, const Timeline& timeline) {
    const Trace& trace = timeline.trace();
    QStringList parts{deviceSummary(timeline)};
    if (trace.launches.size() == 1) {
        parts << launchParameters(trace, trace.launches.front());
    } else {
        parts << plainText(format_count(std::ssize(trace.launches))) + " launches of " +
                     plainText(format_count(std::ssize(timeline.kernels()), "kernel"));
        if (const std::int64_t blocks = stored_block_count(trace); blocks > 0) {
            parts << plainText(format_count(blocks, wordsOf(timeline).block));
        }
    }
    parts << TimeFormat(scene).length(static_cast<double>(timeline.time().length()));
    parts.removeAll(QString());
    return parts.join("  ·  ");
}

class FigurePainter {
public:
    FigurePainter(QPainter& painter, const FigureLayout& layout)
        : m_painter(painter), m_figure(layout.figure), m_scene(m_figure.scene), m_theme(m_scene.theme),
          m_ink(painter, m_scene.fontPixels), m_em(m_scene.fontPixels), m_line(std::round(1.45 * m_em)),
          m_free(QPointF(), layout.size) {}

    void paint() {
        m_ink.fill(m_free.adjusted(0, 0, 1, 1), m_theme.background);
        const double margin = std::round(std::min(1.4 * m_em, m_free.width() / 50));
        m_free.adjust(margin, 0.8 * margin, -margin, -0.8 * margin);
        // Whatever else there is to say, the chart keeps more than half.
        m_leastChart = std::clamp(26 * m_line, 0.58 * m_free.height(), 0.74 * m_free.height());
        paintHeading();
        paintNotes();
        paintTable();
        paintFindingList();

        // About as many bars as keep a vector file to a few megabytes.
        const double maxBars = writableImageOf(m_painter) != nullptr ? 1e9 : 100'000;
        const Geometry geometry(m_scene, m_free.toRect(), maxBars);
        paintScene(m_painter, m_scene, geometry);
        paintSelection(m_painter, m_scene, geometry);
    }

private:
    [[nodiscard]] int spareLines() const {
        return static_cast<int>((m_free.height() - m_leastChart) / m_line);
    }

    QRectF takeTop(double height) {
        m_free.setTop(m_free.top() + height);
        return {m_free.left(), m_free.top() - height, m_free.width(), height};
    }

    QRectF takeBottom(double height) {
        m_free.setBottom(m_free.bottom() - height);
        return {m_free.left(), m_free.bottom(), m_free.width(), height};
    }

    /// What does not fit in `maxLines` stays on the last, to be elided.
    [[nodiscard]] QStringList wrapped(const QString& text, double firstWidth, double width,
                                      int maxLines) const {
        QStringList lines{QString()};
        // A number stays with its unit.
        static const QRegularExpression space(R"((?<!\d) )");
        for (const QString& word : text.split(space)) {
            const QString longer = lines.back().isEmpty() ? word : lines.back() + ' ' + word;
            if (lines.size() < maxLines && m_ink.widthOf(longer) > (lines.size() == 1 ? firstWidth : width)) {
                lines << word;
            } else {
                lines.back() = longer;
            }
        }
        return lines;
    }

    void paintHeading() {
        const Timeline& timeline = *m_scene.timeline;
        const Trace& trace = timeline.trace();
        const bool mixed = m_scene.hasBaseline() && m_scene.reference.timeline->source() != timeline.source();
        const QString source = mixed ? capitalized(to_string(m_scene.reference.timeline->source())) + " vs " +
                                           plainText(to_string(timeline.source()))
                                     : capitalized(to_string(timeline.source()));
        const QColor sourceColor = m_theme.sourceColor(mixed ? Source::estimated : timeline.source());
        const QRectF first(m_free.topLeft(),
                           QSizeF(m_free.width(), std::round((m_figure.showTitle ? 1.8 : 1.45) * m_em)));
        const double beside = m_ink
                                  .badge(first, Qt::AlignRight, source, sourceColor,
                                         m_theme.tint(sourceColor, 0.14), Ink::strong)
                                  .left() -
                              m_em - first.left();
        if (m_figure.showTitle) {
            m_ink.text({takeTop(first.height() + 2).topLeft(), QSizeF(beside, first.height())}, Qt::AlignLeft,
                       titleOf(m_figure), m_theme.text, Ink::title);
        }
        const auto say = [&](const QString& text) {
            const double firstWidth = m_free.top() < first.bottom() - 1 ? beside : m_free.width();
            double width = firstWidth;
            for (const QString& line :
                 wrapped(text, firstWidth, m_free.width(), std::clamp(spareLines(), 1, 3))) {
                m_ink.text({takeTop(m_line).topLeft(), QSizeF(std::exchange(width, m_free.width()), m_line)},
                           Qt::AlignLeft, line.trimmed(), m_theme.mutedText);
            }
        };
        if (m_scene.hasBaseline()) {
            say("Baseline: " + traceSummary(m_scene, *m_scene.reference.timeline));
        }
        say((m_scene.hasBaseline() ? "Current: " : "") + traceSummary(m_scene, timeline));

        std::vector<size_t> listed;
        for (size_t i = 0; trace.launches.size() > 1 && i < trace.launches.size(); ++i) {
            const TimeRange time = trace.launches[i].time;
            if (static_cast<double>(time.end) > m_scene.window.start &&
                static_cast<double>(time.start) < m_scene.window.end) {
                listed.push_back(i);
            }
        }
        if (listed.size() <= maxListedLaunches && std::cmp_less_equal(listed.size(), spareLines()) &&
            m_figure.table.isEmpty()) {
            for (const size_t i : listed) {
                paintLaunchLine(trace, trace.launches[i]);
            }
        }
        takeTop(0.4 * m_em);
    }

    void paintLaunchLine(const Trace& trace, const LaunchTrace& launch) {
        QRectF line = takeTop(m_line);
        line.setLeft(line.left() + 0.6 * m_em +
                     m_ink.text({line.topLeft(), QSizeF(0.4 * line.width(), m_line)}, Qt::AlignLeft,
                                plainText(launch.name), m_theme.text));
        QStringList parts{launchParameters(trace, launch),
                          streamLabel(trace, launch.device, launch.process, launch.stream)};
        if (launch.source != m_scene.timeline->source()) {
            parts << plainText(to_string(launch.source));
        }
        parts.removeAll(QString());
        m_ink.text(line, Qt::AlignLeft, parts.join(", "), m_theme.mutedText);
    }

    void paintNotes() {
        constexpr int maxLines = 3;
        QStringList notes;
        for (const TimelinePtr& timeline : {m_scene.timeline, m_scene.reference.timeline}) {
            const auto add = [&](const std::vector<Note>& more) {
                for (size_t i = 0; i < more.size() && notes.size() < 8; ++i) {
                    notes << plainText(worded(more[i], Voice::plain));
                    notes.removeDuplicates();
                }
            };
            if (timeline) {
                add(timeline->trace().notes);
                std::ranges::for_each(timeline->trace().launches, add, &LaunchTrace::notes);
            }
        }
        if (!notes.isEmpty()) {
            const QStringList lines = wrapped(notes.join(' '), m_free.width() / 0.92, m_free.width() / 0.92,
                                              std::clamp(spareLines(), 1, maxLines));
            for (const QString& line : lines | std::views::reverse) {
                m_ink.text(takeBottom(0.9 * m_line), Qt::AlignLeft, line, m_theme.mutedText, Ink::small);
            }
            takeBottom(0.4 * m_em);
        }
    }

    /// A table too long for the room is cut into parts that stand side by side.
    void paintTable() {
        const QList<QStringList>& table = m_figure.table;
        if (table.size() < 2 || spareLines() < 2) {
            return;
        }
        std::vector<double> widths;
        for (const QStringList& row : table) {
            widths.resize(std::max<size_t>(widths.size(), row.size()));
            for (qsizetype i = 0; i < row.size(); ++i) {
                widths[i] =
                    std::max(widths[i], std::min(m_ink.widthOf(row[i], Ink::strong), 26 * m_em) + 1.5 * m_em);
            }
        }
        const double natural = std::accumulate(widths.begin(), widths.end(), 0.0);
        const double squeeze = std::min(1.0, m_free.width() / natural);
        const qsizetype rows = table.size() - 1;
        const qsizetype parts = std::clamp<qsizetype>(
            static_cast<qsizetype>(m_free.width() / (natural + 2 * m_em)), 1, (rows + 3) / 4);
        const qsizetype perPart = std::min<qsizetype>((rows + parts - 1) / parts, spareLines() - 1);
        const QRectF area = takeBottom(static_cast<double>(perPart + 1) * m_line + 2);
        takeBottom(0.5 * m_em);

        const auto paintRow = [&](const QStringList& cells, QPointF at, Ink::Style style) {
            for (qsizetype i = 0; i < cells.size(); ++i) {
                const QRectF cell(at, QSizeF(widths[i] * squeeze, m_line));
                m_ink.text(cells.size() == 1 ? QRectF(at, QSizeF(natural * squeeze, m_line))
                                             : cell.adjusted(0, 0, -m_em * squeeze, 0),
                           Qt::AlignLeft, cells[i], m_theme.text, style);
                at.rx() += cell.width();
            }
        };
        for (qsizetype i = 0; i < std::min(rows, parts * perPart); ++i) {
            const qsizetype part = i / perPart;
            const QPointF origin(area.left() + static_cast<double>(part) * (natural + 2 * m_em), area.top());
            if (i % perPart == 0) {
                paintRow(table.front(), origin, Ink::strong);
                m_ink.fill({origin.x(), std::round(origin.y() + m_line), natural * squeeze, 1},
                           m_theme.border);
            }
            const bool cut = i + 1 == parts * perPart && i + 1 < rows;
            paintRow(cut ? QStringList{QStringLiteral("and %1 more").arg(rows - i)} : table[i + 1],
                     origin + QPointF(0, static_cast<double>(i % perPart + 1) * m_line + 2), Ink::normal);
        }
    }

    void paintFindingList() {
        constexpr size_t maxFindings = 4;
        std::vector<std::pair<QString, QStringList>> entries;
        int lines = 0;
        for (const Finding& finding : m_scene.findings) {
            if (lines >= spareLines() || entries.size() == maxFindings) {
                break;
            }
            const QString title = plainText(finding.title) + '.';
            QStringList text =
                wrapped(plainText(finding.text),
                        m_free.width() - m_ink.widthOf(title, Ink::strong) - 0.5 * m_em, m_free.width(), 4);
            // Half an explanation is worse than the title alone.
            if (lines + text.size() > std::min(spareLines(), 7) ||
                m_ink.widthOf(text.back()) > m_free.width()) {
                text = QStringList{QString()};
            }
            lines += static_cast<int>(text.size());
            entries.emplace_back(title, text);
        }
        QRectF line = takeBottom(lines * m_line);
        line.setHeight(m_line);
        takeBottom(lines > 0 ? 0.5 * m_em : 0);
        for (const auto& [title, text] : entries) {
            double indent = m_ink.text(line, Qt::AlignLeft, title, m_theme.warning, Ink::strong) + 0.5 * m_em;
            for (const QString& part : text) {
                m_ink.text(line.adjusted(std::exchange(indent, 0), 0, 0, 0), Qt::AlignLeft, part,
                           m_theme.text);
                line.translate(0, m_line);
            }
        }
    }

    QPainter& m_painter;
    const Figure& m_figure;
    const Scene& m_scene;
    const Theme& m_theme;
    const Ink m_ink;
    const double m_em;
    const double m_line;
    QRectF m_free;
    double m_leastChart = 0;
};

} // namespace

QString titleOf(const Figure& figure) {
    const Timeline& timeline = *figure.scene.timeline;
    const Trace& trace = timeline.trace();
    if (figure.title.isEmpty() && figure.scene.hasBaseline()) {
        if (const std::string& other = figure.scene.reference.timeline->trace().title;
            !other.empty() && !trace.title.empty() && other != trace.title) {
            return plainText(other + " vs " + trace.title);
        }
    }
    if (!figure.title.isEmpty() || !trace.title.empty()) {
        return plainText(figure.title.isEmpty() ? trace.title : figure.title.toStdString());
    }
    QStringList names;
    for (size_t i = 0; i < std::min(timeline.kernels().size(), maxListedLaunches); ++i) {
        names << plainText(trace.launches[timeline.kernels()[i]].name);
    }
    const QString schedule = capitalized(wordsOf(timeline).block) + " schedule";
    return names.isEmpty() || timeline.kernels().size() > maxListedLaunches
               ? schedule
               : schedule + " of " + names.join(", ");
}

QString sizeText(const Figure& figure) {
    const QSizeF mm = millimetresOf(figure);
    return QString::fromStdString(fmt::format("{} × {} pixels, {:.0f} × {:.0f} mm, {:.0f} dpi",
                                              figure.size.width(), figure.size.height(), mm.width(),
                                              mm.height(), figure.size.width() / mm.width() * mmPerInch));
}

FigureLayout layOutFigure(Figure figure, const Progress& progress) {
    constexpr double defaultPrintPoints = 7;
    const QSizeF pixels = figure.size;
    const QSizeF millimetres = millimetresOf(figure);
    const double widthMm = millimetres.width();
    const double points = figure.fontPoints > 0 ? figure.fontPoints
                          : figure.widthMm > 0  ? std::clamp(widthMm / 16, defaultPrintPoints - 1,
                                                             std::max(defaultPrintPoints, widthMm / 30))
                                                : 0;
    double scale = 1;
    if (points > 0) {
        figure.scene.fontPixels = 12;
        scale = points / 72 * mmPerInch / widthMm * pixels.width() / figure.scene.fontPixels;
    } else {
        // Whole pixels per unit keep thin lines even.
        const double font = std::sqrt(pixels.width() * pixels.height()) / 92;
        scale = std::max(1.0, std::floor(font / 11));
        figure.scene.fontPixels = std::max(11, qRound(font / scale));
        scale = std::min({scale, pixels.width() / 480, pixels.height() / 360});
    }
    const QSizeF size = pixels / scale;
    if (size.width() < 24 * figure.scene.fontPixels || size.height() < 16 * figure.scene.fontPixels) {
        fail(ErrorKind::usage,
             "Text of {:.3g} pt leaves no room for the chart in a figure of {:.0f} x {:.0f} mm. Make the "
             "text smaller, or the figure larger.",
             points, widthMm, millimetres.height());
    }
    if (size.width() > 40'000 || size.height() > 40'000) {
        fail(ErrorKind::usage,
             "The text would be too small to see in this figure. Make it larger, or the figure smaller.");
    }
    figure.scene.minimap = false;
    figure.scene = refined(std::move(figure.scene), static_cast<int>(size.width()), progress);
    return {std::move(figure), scale, size, millimetres};
}

void paintFigure(QPainter& painter, const FigureLayout& layout) {
    FigurePainter(painter, layout).paint();
}

} // namespace smscope
