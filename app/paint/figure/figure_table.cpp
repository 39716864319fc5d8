#include "app/paint/figure/page.h"

#include <cmath>
#include <numeric>
#include <ranges>

namespace smscope {
namespace {

/// The columns of a table, squeezed into the page if they must be.
class TableColumns {
public:
    TableColumns(const Page& page, const QList<QStringList>& table) : m_page(page) {
        for (const QStringList& row : table) {
            m_widths.resize(std::max<size_t>(m_widths.size(), row.size()));
            for (qsizetype i = 0; i < row.size(); ++i) {
                const double text = std::min(page.ink.widthOf(row[i], Ink::strong), 26 * page.em);
                m_widths[i] = std::max(m_widths[i], text + 1.5 * page.em);
            }
        }
        m_naturalWidth = std::accumulate(m_widths.begin(), m_widths.end(), 0.0);
        m_squeeze = std::min(1.0, page.free().width() / m_naturalWidth);
    }

    [[nodiscard]] double naturalWidth() const { return m_naturalWidth; }
    [[nodiscard]] double width() const { return m_naturalWidth * m_squeeze; }

    void paintRow(const QStringList& cells, QPointF at, Ink::Style style) const {
        for (qsizetype i = 0; i < cells.size(); ++i) {
            const double column = m_widths[i] * m_squeeze;
            const double room = column - m_page.em * m_squeeze;
            m_page.ink.text({at, QSizeF(room, m_page.lineHeight)}, Qt::AlignLeft, cells[i], m_page.theme.text,
                            style);
            at.rx() += column;
        }
    }

private:
    const Page& m_page;
    std::vector<double> m_widths;
    double m_naturalWidth = 0;
    double m_squeeze = 1;
};

/// "Duration: 207 µs → 197 µs", from a row of a label, two values and their difference.
QString changeInWords(const QStringList& row) {
    if (row.value(1).isEmpty() && row.value(2).isEmpty()) {
        return row.value(0);
    }
    return QStringLiteral("%1: %2 → %3").arg(row.value(0), row.value(1), row.value(2));
}

/// A table's worth of changes in a third of its lines.
void paintChangesAsText(Page& page, const QList<QStringList>& table) {
    QStringList changes;
    std::ranges::transform(table | std::views::drop(1), std::back_inserter(changes), changeInWords);
    const QStringList lines = page.flowed(changes, "  ·  ", std::max(page.spareLines(), 2), Ink::normal);
    for (const QString& line : lines | std::views::reverse) {
        page.ink.text(page.takeBottom(page.lineHeight), Qt::AlignLeft, line, page.theme.text);
    }
    page.takeBottom(0.5 * page.em);
}

} // namespace

void paintFigureTable(Page& page, const QList<QStringList>& table) {
    if (table.size() < 2) {
        return;
    }
    const TableColumns columns(page, table);
    const double line = page.lineHeight;
    const double partWidth = columns.naturalWidth() + 2 * page.em;
    const qsizetype rows = table.size() - 1;
    const auto partsThatFit = static_cast<qsizetype>(page.free().width() / partWidth);
    const qsizetype parts = std::clamp<qsizetype>(partsThatFit, 1, (rows + 3) / 4);
    const qsizetype rowsPerPart = (rows + parts - 1) / parts;
    if (rowsPerPart + 1 > page.spareLines()) {
        paintChangesAsText(page, table);
        return;
    }
    const QRectF area = page.takeBottom(static_cast<double>(rowsPerPart + 1) * line + 2);
    page.takeBottom(0.5 * page.em);

    for (qsizetype row = 0; row < rows; ++row) {
        const qsizetype part = row / rowsPerPart;
        const qsizetype rowInPart = row % rowsPerPart;
        const QPointF corner(area.left() + static_cast<double>(part) * partWidth, area.top());
        if (rowInPart == 0) {
            columns.paintRow(table.front(), corner, Ink::strong);
            page.ink.fill({corner.x(), std::round(corner.y() + line), columns.width(), 1}, page.theme.border);
        }
        const double down = static_cast<double>(rowInPart + 1) * line + 2;
        columns.paintRow(table[row + 1], corner + QPointF(0, down), Ink::normal);
    }
}

} // namespace smscope
