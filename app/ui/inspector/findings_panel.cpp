#include "app/ui/inspector/findings_panel.h"

#include "app/support/text.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/link_button.h"
#include "core/base/text.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QVBoxLayout>

namespace smscope {
namespace {

constexpr size_t findingsAtFirst = 4;
constexpr size_t findingsPerMore = 10;

/// As plain text, without the marks that let a label wrap.
void copyFindings(std::span<const WordedFinding> findings) {
    QStringList texts;
    for (const WordedFinding& finding : findings) {
        texts << toQt(printable(finding.title) + '\n' + printable(finding.text) + '\n');
    }
    QGuiApplication::clipboard()->setText(texts.join('\n'));
}

} // namespace

FindingsPanel::FindingsPanel()
    : m_cardColumn(new QVBoxLayout), m_message(makeParagraph({}, Tone::muted)), m_more(makeLink({})),
      m_copyAll(makeLink("Copy all")) {
    QVBoxLayout* column = makeColumn(this, 8);
    auto* top = new QHBoxLayout;
    top->addWidget(makeLabel("Findings", Tone::heading), 1);
    top->addWidget(m_copyAll);
    column->addLayout(top);
    column->addWidget(m_message);
    column->addLayout(m_cardColumn);
    column->addWidget(m_more);
    connect(m_more, &QPushButton::clicked, this, [this] {
        m_limit += findingsPerMore;
        fillCards();
    });
    connect(m_copyAll, &QPushButton::clicked, this, [this] { copyFindings(m_findings); });
    setMessage({});
}

void FindingsPanel::setFindings(std::vector<WordedFinding> findings, bool canTry) {
    m_findings = std::move(findings);
    m_canTry = canTry;
    m_limit = findingsAtFirst;
    m_highlighted.reset();
    m_message->setText("Nothing stands out in this schedule.");
    fillCards();
}

void FindingsPanel::setMessage(const QString& message) {
    setFindings({}, false);
    m_message->setText(message);
}

void FindingsPanel::addCard() {
    const size_t index = m_cards.size();
    const FindingCard card{.frame = makeCard(),
                           .title = makeParagraph({}, Tone::strong),
                           .text = makeParagraph({}, Tone::footnote),
                           .links = new QHBoxLayout,
                           .show = makeLink({}),
                           .change = makeLink({}),
                           .note = makeParagraph({}, Tone::footnote)};
    card.show->setObjectName(QString("show:%1").arg(index));
    card.change->setObjectName(QString("try:%1").arg(index));
    auto* column = static_cast<QVBoxLayout*>(card.frame->layout());
    column->addWidget(card.title);
    column->addWidget(card.text);
    column->addLayout(card.links);
    column->addWidget(card.note);
    card.links->addWidget(card.show, 0, Qt::AlignLeft);
    card.links->addWidget(card.change, 1, Qt::AlignLeft);
    auto* copy = new QAction("Copy this finding", card.frame);
    connect(copy, &QAction::triggered, this, [this, index] { copyFindings({&m_findings.at(index), 1}); });
    card.frame->addAction(copy);
    card.frame->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_cardColumn->addWidget(card.frame);
    m_cards.push_back(card);
    connect(card.show, &QPushButton::clicked, this, [this, index] {
        m_highlighted = m_highlighted == index ? std::nullopt : std::optional(index);
        fillCards();
        Q_EMIT highlightAsked(m_highlighted ? std::optional(m_findings.at(index)) : std::nullopt);
    });
    connect(card.change, &QPushButton::clicked, this,
            [this, index] { Q_EMIT changeAsked(std::vector(m_findings.at(index).offer->change)); });
}

void FindingsPanel::fillCard(size_t index) {
    const FindingCard& card = m_cards[index];
    const WordedFinding& finding = m_findings[index];
    const bool offersChange = m_canTry && finding.offer;
    card.title->setText(wrappable(plainText(finding.title)));
    card.text->setText(wrappable(plainText(finding.text)));
    card.show->setText(m_highlighted == index ? "Clear highlight" : "Show on timeline");
    setLiteralText(card.change, finding.offer_label.empty() ? "Try it" : plainText(finding.offer_label));
    card.change->setVisible(offersChange);
    const bool sideBySide = card.show->sizeHint().width() + card.change->sizeHint().width() + 40 < width();
    card.links->setDirection(sideBySide ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    card.links->setSpacing(sideBySide ? 16 : 2);
    card.note->setText(wrappable(plainText(finding.offer_note)));
    card.note->setVisible(offersChange && !finding.offer_note.empty());
}

/// Cards are kept and hidden, since making widgets at each turn of a knob is slow.
void FindingsPanel::fillCards() {
    const size_t shown = std::min(m_limit, m_findings.size());
    while (m_cards.size() < shown) {
        addCard();
    }
    for (size_t i = 0; i < m_cards.size(); ++i) {
        if (i < shown) {
            fillCard(i);
        }
        m_cards[i].frame->setVisible(i < shown);
    }
    m_message->setVisible(m_findings.empty());
    m_copyAll->setVisible(!m_findings.empty());
    m_more->setText(QString("Show more (%1 left)").arg(m_findings.size() - shown));
    m_more->setVisible(shown < m_findings.size());
}

} // namespace smscope
