#include "app/support/widgets/fact_list.h"

#include "app/support/text.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"

namespace smscope {

FactList::FactList() : m_column(makeColumn(this, 4)) {}

void FactList::setFacts(const QList<Fact>& facts) {
    m_facts = facts;
    // Lines are kept and hidden, since making widgets at each turn of a knob is slow.
    while (m_lines.size() < facts.size()) {
        const Line line{new QWidget, makeLabel({}, Tone::muted), new ElidedLabel};
        line.value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        auto* layout = new QHBoxLayout(line.row);
        layout->setContentsMargins({});
        layout->addWidget(line.name);
        layout->addWidget(line.value, 1);
        m_column->addWidget(line.row);
        m_lines.append(line);
    }
    for (qsizetype i = 0; i < m_lines.size(); ++i) {
        const Line& line = m_lines[i];
        if (i < facts.size()) {
            line.name->setText(facts[i].name);
            line.value->setText(facts[i].value);
            line.row->setToolTip(plainToolTip(facts[i].help));
            setTone(line.value, facts[i].tone);
        }
        line.row->setVisible(i < facts.size());
    }
}

} // namespace smscope
