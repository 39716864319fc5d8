#pragma once

#include "app/support/fact.h"
#include "core/analysis/compare.h"

#include <QStringList>
#include <QWidget>

class QLabel;
class QVBoxLayout;

namespace smscope {

/// What changed between the pinned baseline and the picture.
class ComparisonPanel : public QWidget {
    Q_OBJECT

public:
    ComparisonPanel();

    void setComparison(const Comparison& comparison);
    /// Shows no figures, and says why.
    void setMessage(const QString& message);
    /// The rows that changed, under a row of headings, for a figure.
    [[nodiscard]] const QList<QStringList>& table() const { return m_table; }

Q_SIGNALS:
    void unpinAsked();

private:
    void addSection(const QString& name, const QList<Fact>& facts);
    void showNotes(const std::vector<Note>& notes, qsizetype rowsLeftOut);

    QList<QStringList> m_table;
    QLabel* m_headline;
    QVBoxLayout* m_rows;
    QLabel* m_notes;
};

} // namespace smscope
