#pragma once

#include <QStringList>
#include <QWidget>

class QVBoxLayout;

namespace smscope {

/// Rows of the same few fields, which the user can add to and remove from.
class RowForm : public QWidget {
public:
    struct Column {
        QString heading;
        int stretch = 1;
        QString placeholder;
        QStringList choices; ///< Empty for free text.
    };

    RowForm(QList<Column> columns, const QString& addText);

    void setRows(const QList<QStringList>& rows);
    [[nodiscard]] QList<QStringList> rows() const;

private:
    QWidget* addRow(const QStringList& values);

    QList<Column> m_columns;
    QVBoxLayout* m_rows;
};

} // namespace smscope
