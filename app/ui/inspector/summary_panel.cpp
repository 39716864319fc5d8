#include "app/ui/inspector/summary_panel.h"

#include "app/support/widgets/fact_list.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/link_button.h"

#include <QVBoxLayout>

namespace smscope {

SummaryPanel::SummaryPanel()
    : m_whole(new FactList), m_launchName(new ElidedLabel(Tone::strong)), m_launch(new FactList),
      m_details(new FactList), m_timeProbe(makeLink("Measure the probe's cost")),
      m_notes(makeParagraph({}, Tone::footnote)) {
    m_notes->setObjectName("notes");
    m_launchName->setMinimumHeight(24);
    m_launchName->setAlignment(Qt::AlignBottom);
    QVBoxLayout* column = makeColumn(this, 4);
    QPushButton* unfold = makeLink("Details");
    auto* top = new QHBoxLayout;
    top->addWidget(makeLabel("Summary", Tone::heading), 1);
    top->addWidget(unfold);
    column->addLayout(top);
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_whole, m_launchName, m_launch, m_details, m_timeProbe, m_notes}) {
        column->addWidget(part);
    }
    m_details->hide();
    connect(unfold, &QPushButton::clicked, this, [this, unfold] {
        m_details->setVisible(m_details->isHidden());
        unfold->setText(m_details->isHidden() ? "Details" : "Less");
    });
    connect(m_timeProbe, &QPushButton::clicked, this, &SummaryPanel::probeTimingAsked);
    setSummary({});
}

void SummaryPanel::setSummary(const Summary& summary) {
    m_summary = summary;
    m_whole->setFacts(summary.whole);
    m_whole->setVisible(!summary.whole.isEmpty());
    m_launchName->setText(summary.launchName);
    m_launchName->setVisible(!summary.whole.isEmpty());
    m_launch->setFacts(summary.launch);
    m_details->setFacts(summary.details);
    m_timeProbe->setVisible(summary.canTimeProbe);
    m_notes->setText((summary.notes.size() > 1 ? "• " : "") + summary.notes.join("\n• "));
    m_notes->setVisible(!summary.notes.isEmpty());
}

} // namespace smscope
