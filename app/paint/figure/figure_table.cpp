#include "app/paint/figure/page.h"

#include <cmath>
#include <numeric>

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

    /// A row of one cell spans all columns.
    void paintRow(const QStringList& cells, QPointF at, Ink::Style style) const {
        for (qsizetype i = 0; i < cells.size(); ++i) {
            const double column = m_widths[i] * m_squeeze;
            const double room = cells.size() == 1 ? width() : column - m_page.em * m_squeeze;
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

} // namespace

void paintFigureTable(Page& page, const QList<QStringList>& table) {
    if (table.size() < 2 || page.spareLines() < 2) {
        return;
    }
    const TableColumns columns(page, table);
    const double line = page.lineHeight;
    const double partWidth = columns.naturalWidth() + 2 * page.em;
    const qsizetype rows = table.size() - 1;
    const auto partsThatFit = static_cast<qsizetype>(page.free().width() / partWidth);
    const qsizetype parts = std::clamp<qsizetype>(partsThatFit, 1, (rows + 3) / 4);
    const qsizetype rowsPerPart = std::min<qsizetype>((rows + parts - 1) / parts, page.spareLines() - 1);
    const qsizetype shown = std::min(rows, parts * rowsPerPart);
    const QRectF area = page.takeBottom(static_cast<double>(rowsPerPart + 1) * line + 2);
    page.takeBottom(0.5 * page.em);

    for (qsizetype row = 0; row < shown; ++row) {
        const qsizetype part = row / rowsPerPart;
        const qsizetype rowInPart = row % rowsPerPart;
        const QPointF corner(area.left() + static_cast<double>(part) * partWidth, area.top());
        if (rowInPart == 0) {
            columns.paintRow(table.front(), corner, Ink::strong);
            page.ink.fill({corner.x(), std::round(corner.y() + line), columns.width(), 1}, page.theme.border);
        }
        QStringList cells = table[row + 1];
        if (row + 1 == shown && shown < rows) {
            cells = QStringList{QStringLiteral("and %1 more").arg(rows - row)};
        }
        const double down = static_cast<double>(rowInPart + 1) * line + 2;
        columns.paintRow(cells, corner + QPointF(0, down), Ink::normal);
    }
}

} // namespace smscope
