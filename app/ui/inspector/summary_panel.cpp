#include "app/ui/inspector/summary_panel.h"

#include "app/support/widgets/fact_list.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/link_button.h"

namespace smscope {
namespace {

/// Each of a job's hundreds of ranks may bring notes of its own.
constexpr qsizetype notesAtOnce = 12;

} // namespace

SummaryPanel::SummaryPanel()
    : m_whole(new FactList), m_launchName(new ElidedLabel(Tone::strong)), m_launch(new FactList),
      m_details(new FactList), m_timeProbe(makeLink("Measure the probe's cost")),
      m_showPhases(makeLink("List its turns and phases")), m_notes(makeParagraph({}, Tone::footnote)),
      m_moreNotes(makeLink({})), m_fixes(new QVBoxLayout) {
    m_notes->setObjectName("notes");
    m_launchName->setMinimumHeight(24);
    m_launchName->setAlignment(Qt::AlignBottom);
    QVBoxLayout* column = makeColumn(this, 4);
    QPushButton* unfold = makeLink("Details");
    auto* top = new QHBoxLayout;
    top->addWidget(makeLabel("Summary", Tone::heading), 1);
    top->addWidget(unfold);
    column->addLayout(top);
    for (QWidget* part : QWidgetList{m_whole, m_launchName, m_launch, m_details, m_timeProbe, m_showPhases,
                                     m_notes, m_moreNotes}) {
        column->addWidget(part);
    }
    column->addLayout(m_fixes);
    m_details->hide();
    connect(unfold, &QPushButton::clicked, this, [this, unfold] {
        m_details->setVisible(m_details->isHidden());
        unfold->setText(m_details->isHidden() ? "Details" : "Less");
    });
    connect(m_timeProbe, &QPushButton::clicked, this, &SummaryPanel::probeTimingAsked);
    connect(m_showPhases, &QPushButton::clicked, this, &SummaryPanel::phaseTableAsked);
    connect(m_moreNotes, &QPushButton::clicked, this, [this] {
        m_mostNotesShown += notesAtOnce;
        showNotes();
    });
    setSummary({});
}

void SummaryPanel::setSummary(const Summary& summary) {
    m_whole->setFacts(summary.whole);
    m_whole->setVisible(!summary.whole.isEmpty());
    m_launchName->setText(summary.launchName);
    m_launchName->setVisible(!summary.whole.isEmpty());
    m_launch->setFacts(summary.launch);
    m_details->setFacts(summary.details);
    m_timeProbe->setVisible(summary.canTimeProbe);
    m_showPhases->setVisible(summary.hasRanges);
    m_allNotes = summary.notes;
    m_mostNotesShown = notesAtOnce;
    showNotes();
    showFixes(summary.fixes);
}

void SummaryPanel::showNotes() {
    const QStringList shown = m_allNotes.mid(0, m_mostNotesShown);
    const QString firstBullet = shown.size() > 1 ? "• " : "";
    m_notes->setText(firstBullet + shown.join("\n• "));
    m_notes->setVisible(!shown.isEmpty());
    const qsizetype left = m_allNotes.size() - shown.size();
    m_moreNotes->setText(QString("More notes (%1 left)").arg(left));
    m_moreNotes->setVisible(left > 0);
}

void SummaryPanel::showFixes(const QList<Fix>& fixes) {
    if (std::exchange(m_shownFixes, fixes) == fixes) {
        return;
    }
    clearLayout(m_fixes);
    for (const Fix fix : fixes) {
        QPushButton* link = makeLink(buttonText(fix));
        connect(link, &QPushButton::clicked, this, [this, fix] { Q_EMIT fixAsked(fix); });
        m_fixes->addWidget(link);
    }
}

} // namespace smscope
