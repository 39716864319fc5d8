#pragma once

#include "app/support/fact.h"

#include <QList>
#include <QWidget>

class QLabel;
class QVBoxLayout;

namespace smscope {

/// Names on the left and values on the right.
class FactList : public QWidget {
public:
    FactList();
    void setFacts(const QList<Fact>& facts);
    [[nodiscard]] const QList<Fact>& facts() const { return m_facts; }

private:
    struct Line {
        QWidget* row;
        QLabel* name;
        QLabel* value;
    };

    QVBoxLayout* m_column;
    QList<Line> m_lines;
    QList<Fact> m_facts;
};

} // namespace smscope
