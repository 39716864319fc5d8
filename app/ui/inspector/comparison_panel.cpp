#include "app/ui/inspector/comparison_panel.h"

#include "app/support/text.h"
#include "app/support/widgets/fact_list.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/link_button.h"
#include "core/text/comparison_text.h"

#include <QVBoxLayout>

namespace smscope {
namespace {

Fact changeFact(const ComparisonRow& row, const QString& before, const QString& after) {
    constexpr std::array tones{Tone::plain, Tone::good, Tone::error};
    return {toQt(row.a.label), before + " → " + after, tones.at(static_cast<size_t>(row.verdict)),
            toQt(change_text(row))};
}

} // namespace

ComparisonPanel::ComparisonPanel()
    : m_headline(makeParagraph({})), m_rows(new QVBoxLayout), m_notes(makeParagraph({}, Tone::footnote)) {
    m_headline->setObjectName("comparisonHeadline");
    QPushButton* unpin = makeLink("Unpin");
    connect(unpin, &QPushButton::clicked, this, &ComparisonPanel::unpinAsked);
    auto* top = new QHBoxLayout;
    top->addWidget(makeLabel("Baseline (A) → now (B)", Tone::heading), 1);
    top->addWidget(unpin);
    QVBoxLayout* column = makeColumn(this, 6);
    column->addLayout(top);
    column->addWidget(m_headline);
    column->addLayout(m_rows);
    column->addWidget(m_notes);
}

void ComparisonPanel::setComparison(const Comparison& comparison) {
    constexpr qsizetype mostRows = 24;
    m_headline->setText(toQt(headline_of(comparison)));
    m_table = {{"", "Baseline", "Now", "Change"}};
    QList<std::pair<QString, QList<Fact>>> sections;
    int leftOut = 0;
    for (const ComparisonRow& row : comparison.rows) {
        if (!row.changed) {
            continue;
        }
        if (m_table.size() > mostRows) {
            ++leftOut;
            continue;
        }
        const QString section = toQt(row.kernel);
        const QString before = row.a.shown().empty() ? "?" : toQt(row.a.shown());
        const QString after = row.b.shown().empty() ? "?" : toQt(row.b.shown());
        if (sections.isEmpty() || sections.back().first != section) {
            sections.append({section, {}});
        }
        sections.back().second.append(changeFact(row, before, after));
        m_table.append({(section.isEmpty() ? section : section + ": ") + toQt(row.a.label), before, after,
                        toQt(change_text(row))});
    }
    clearLayout(m_rows);
    for (const auto& [section, facts] : sections) {
        if (!section.isEmpty()) {
            auto* name = new ElidedLabel(Tone::strong);
            name->setText(section);
            m_rows->addWidget(name);
        }
        auto* list = new FactList;
        list->setFacts(facts);
        m_rows->addWidget(list);
    }
    QStringList notes;
    for (const std::string& note : worded(comparison.notes, Voice::plain)) {
        notes << toQt(note);
    }
    if (leftOut > 0) {
        notes << QString("%1 more figures changed; smscope compare lists them all.").arg(leftOut);
    }
    m_notes->setText(notes.join('\n'));
    m_notes->setVisible(!notes.isEmpty());
}

} // namespace smscope
