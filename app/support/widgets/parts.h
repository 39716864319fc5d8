#pragma once

#include <QLabel>
#include <QList>
#include <QPushButton>

#include <filesystem>
#include <string_view>

class QVBoxLayout;

namespace smscope {

inline QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
inline std::filesystem::path toPath(const QString& path) {
    return path.toStdU16String();
}
inline QString fromPath(const std::filesystem::path& path) {
    return QString::fromStdU16String(path.u16string());
}

/// Lets a line break inside a long kernel name, and not between a number and its unit.
QString wrappable(std::string_view text);
/// A tooltip that wraps, and shows `text` as it is even where it looks like markup.
QString plainToolTip(const QString& text);

/// A label's colour, size and weight.
enum class Tone { plain, muted, footnote, heading, strong, warning, error, good };
/// The label keeps the tone when the theme changes.
void setTone(QLabel* label, Tone tone);
QColor toneColor(Tone tone);

/// Names come from files, so every label shows plain text.
QLabel* makeLabel(const QString& text, Tone tone = Tone::plain);
/// Wraps, and never makes its panel wider.
QLabel* makeParagraph(const QString& text, Tone tone = Tone::plain);
/// A button that looks like a link, and ends in an ellipsis when it is too long.
QPushButton* makeLink(const QString& text);
/// Sets a button's text, in which '&' is no shortcut.
void setLiteralText(QAbstractButton* button, QString text);
/// A box that sets its contents off from the panel, with a vertical layout.
QWidget* makeCard();
/// A horizontal line.
QWidget* makeRule();
/// A vertical layout with no margins.
QVBoxLayout* makeColumn(QWidget* owner, int spacing);
/// A side panel's page: `parts` from the top, scrolling when they do not fit.
QWidget* makeScrollingPage(std::initializer_list<QWidget*> parts, int spacing);
/// Scrolls the pages around `widget` until it can be seen.
void scrollTo(QWidget* widget);
/// Removes and deletes the layout's widgets.
void clearLayout(QLayout* layout);

/// Keeps a scrolling panel from turning `control` as the pointer passes over it.
void ignoreWheelUnlessFocused(QWidget* control);

/// The box of makeCard(), with no layout.
class Card : public QWidget {
protected:
    void paintEvent(QPaintEvent* event) override;
};

/// One line that ends in an ellipsis when it is too long; text() stays whole.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(Tone tone = Tone::plain);
    [[nodiscard]] QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

struct Fact {
    QString name;
    QString value;
    Tone tone = Tone::plain;
    QString help;
};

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
