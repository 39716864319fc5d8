#pragma once

#include "core/text/finding_text.h"

#include <QWidget>

class QBoxLayout;
class QLabel;
class QPushButton;
class QVBoxLayout;

namespace smscope {

/// A card for each finding, with its place on the timeline and the change that it offers.
class FindingsPanel : public QWidget {
    Q_OBJECT

public:
    FindingsPanel();

    /// Without `canTry` there are no knobs to apply a change to.
    void setFindings(std::vector<WordedFinding> findings, bool canTry);
    /// Shows no cards, and says why.
    void setMessage(const QString& message);

Q_SIGNALS:
    /// Empty to take the highlight away.
    void highlightAsked(const std::optional<smscope::WordedFinding>& finding);
    void changeAsked(const std::vector<smscope::KnobChange>& change);

private:
    struct FindingCard {
        QWidget* frame;
        QLabel* title;
        QLabel* text;
        QBoxLayout* links;
        QPushButton* show;
        QPushButton* change;
        QLabel* note;
    };

    void addCard();
    void fillCard(size_t index);
    void fillCards();

    std::vector<WordedFinding> m_findings;
    bool m_canTry = false;
    size_t m_limit = 0;
    std::optional<size_t> m_highlighted;

    std::vector<FindingCard> m_cards;
    QVBoxLayout* m_cardColumn;
    QLabel* m_message;
    QPushButton* m_more;
    QPushButton* m_copyAll;
};

} // namespace smscope
