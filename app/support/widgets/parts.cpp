#include "app/support/widgets/parts.h"

#include "app/support/theme/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollArea>
#include <QScrollBar>
#include <QToolTip>
#include <QVBoxLayout>

#include <array>
#include <memory>

namespace smscope {
namespace {

class WheelGuard : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() != QEvent::Wheel || static_cast<QWidget*>(watched)->hasFocus()) {
            return false;
        }
        event->ignore();
        return true;
    }
};

class ToneKeeper : public QObject {
public:
    using QObject::QObject;

    static void color(QWidget* label) {
        const QColor wanted = toneColor(static_cast<Tone>(label->property("tone").toInt()));
        if (label->palette().color(QPalette::Active, QPalette::WindowText) != wanted) {
            QPalette palette = label->palette();
            palette.setColor(QPalette::WindowText, wanted);
            label->setPalette(palette);
        }
    }

    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() == QEvent::PaletteChange) {
            color(static_cast<QWidget*>(watched));
        }
        return false;
    }
};

class LinkButton : public QPushButton {
public:
    [[nodiscard]] QSize sizeHint() const override {
        return {fontMetrics().horizontalAdvance(literalText()) + 2, fontMetrics().height() + 4};
    }
    [[nodiscard]] QSize minimumSizeHint() const override { return {1, sizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        QFont shown = font();
        shown.setUnderline(hasFocus() || (underMouse() && isEnabled()));
        painter.setFont(shown);
        painter.setPen(isEnabled() ? currentTheme().accent : currentTheme().neutral);
        painter.drawText(rect(), Qt::AlignVCenter,
                         fontMetrics().elidedText(literalText(), Qt::ElideRight, width()));
    }

private:
    [[nodiscard]] QString literalText() const { return text().replace("&&", "&"); }
};

} // namespace

QString wrappable(std::string_view text) {
    static const QRegularExpression joint(R"((\w{8,}?_|\w{24})(?=\w))");
    static const QRegularExpression unit(R"((\d) (?=(ns|µs|ms|s|B|[KMG]iB)\b))");
    return toQt(text).replace(joint, "\\1\u200b").replace(unit, "\\1\u00a0");
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p>" + text.toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

QColor toneColor(Tone tone) {
    const Theme& theme = currentTheme();
    const std::array colors{theme.text, theme.mutedText, theme.mutedText, theme.text,
                            theme.text, theme.warning,   theme.error,     theme.good};
    return colors.at(static_cast<size_t>(tone));
}

void setTone(QLabel* label, Tone tone) {
    const QVariant before = label->property("tone");
    if (!before.isValid()) {
        label->setForegroundRole(QPalette::WindowText);
        label->installEventFilter(new ToneKeeper(label));
    } else if (before.toInt() == static_cast<int>(tone)) {
        return;
    }
    label->setProperty("tone", static_cast<int>(tone));
    const int larger = int(tone == Tone::heading) - int(tone == Tone::footnote);
    label->setFont(uiFont(defaultFontPixels + larger,
                          tone == Tone::heading || tone == Tone::strong ? QFont::DemiBold : QFont::Normal));
    ToneKeeper::color(label);
}

QWidget* makeRule() {
    auto* rule = new QWidget;
    rule->setBackgroundRole(QPalette::Mid);
    rule->setAutoFillBackground(true);
    rule->setFixedHeight(1);
    return rule;
}

QWidget* makeCard() {
    auto* card = new Card;
    makeColumn(card, 4)->setContentsMargins(10, 9, 10, 9);
    return card;
}

QLabel* makeLabel(const QString& text, Tone tone) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    setTone(label, tone);
    return label;
}

QLabel* makeParagraph(const QString& text, Tone tone) {
    QLabel* label = makeLabel(text, tone);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setFocusPolicy(Qt::NoFocus);
    return label;
}

QPushButton* makeLink(const QString& text) {
    auto* link = new LinkButton;
    setLiteralText(link, text);
    link->setAttribute(Qt::WA_Hover);
    link->setCursor(Qt::PointingHandCursor);
    link->setFocusPolicy(Qt::TabFocus);
    link->setAutoDefault(false);
    link->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    return link;
}

void setLiteralText(QAbstractButton* button, QString text) {
    button->setText(text.replace('&', "&&"));
}

QVBoxLayout* makeColumn(QWidget* owner, int spacing) {
    auto* column = new QVBoxLayout(owner);
    column->setContentsMargins({});
    column->setSpacing(spacing);
    return column;
}

QWidget* makeScrollingPage(std::initializer_list<QWidget*> parts, int spacing) {
    auto* page = new QWidget;
    QVBoxLayout* column = makeColumn(page, spacing);
    for (QWidget* part : parts) {
        column->addWidget(part);
    }
    column->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setWidgetResizable(true);
    scroller->setMinimumWidth(250);
    scroller->setWidget(page);
    // The scroll bar takes its room from the margin, so that nothing moves when it appears.
    const auto setMargins = [column, bar = scroller->verticalScrollBar()] {
        column->setContentsMargins(14, 8, 14 - (bar->maximum() > 0 ? bar->sizeHint().width() : 0), 8);
    };
    QObject::connect(scroller->verticalScrollBar(), &QScrollBar::rangeChanged, column, setMargins);
    setMargins();
    return scroller;
}

void scrollTo(QWidget* widget) {
    for (QWidget* around = widget; around != nullptr; around = around->parentWidget()) {
        if (auto* scroller = qobject_cast<QScrollArea*>(around)) {
            scroller->ensureWidgetVisible(widget, 0, 24);
        }
    }
}

void clearLayout(QLayout* layout) {
    while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
        if (QWidget* widget = item->widget()) {
            widget->setObjectName({});
            widget->hide();
            widget->deleteLater();
        }
    }
}

void ignoreWheelUnlessFocused(QWidget* control) {
    control->setFocusPolicy(Qt::StrongFocus);
    control->installEventFilter(new WheelGuard(control));
}

void Card::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(currentTheme().border);
    painter.setBrush(currentTheme().background);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

ElidedLabel::ElidedLabel(Tone tone) {
    setTextFormat(Qt::PlainText);
    setTone(this, tone);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {1, QLabel::minimumSizeHint().height()};
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip && sizeHint().width() > width()) {
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text()), this);
        return true;
    }
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(palette().color(foregroundRole()));
    const bool fits = fontMetrics().horizontalAdvance(text()) <= width();
    painter.drawText(rect(), static_cast<int>(alignment()),
                     fits ? text() : fontMetrics().elidedText(text(), Qt::ElideRight, width()));
}

FactList::FactList() : m_column(makeColumn(this, 4)) {}

void FactList::setFacts(const QList<Fact>& facts) {
    m_facts = facts;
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
