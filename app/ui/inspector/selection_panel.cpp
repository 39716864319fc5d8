#include "app/ui/inspector/selection_panel.h"

#include "app/paint/scene/describe.h"
#include "app/support/widgets/fact_list.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"

namespace smscope {

SelectionPanel::SelectionPanel() : m_title(new ElidedLabel(Tone::heading)), m_facts(new FactList) {
    m_title->setObjectName("selectionTitle");
    auto* contents = new QWidget;
    QVBoxLayout* inner = makeColumn(contents, 4);
    inner->setContentsMargins(14, 8, 14, 8);
    inner->addWidget(m_title);
    inner->addWidget(m_facts);
    QVBoxLayout* outer = makeColumn(this, 0);
    outer->addWidget(makeRule());
    outer->addWidget(contents);
}

void SelectionPanel::describe(const Scene& scene) {
    const Description description = describeSelection(scene);
    QList<Fact> facts;
    for (const auto& [name, value] : description.rows) {
        facts.append({name, value});
    }
    m_title->setText(description.title);
    m_facts->setFacts(facts);
}

} // namespace smscope
