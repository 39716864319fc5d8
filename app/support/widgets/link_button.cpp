#include "app/support/widgets/link_button.h"

#include "app/support/text.h"
#include "app/support/theme/theme.h"

#include <QPainter>

namespace smscope {
namespace {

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

void setLiteralText(QAbstractButton* button, const QString& text) {
    button->setText(menuText(text));
}

} // namespace smscope
