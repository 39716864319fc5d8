#include "app/support/widgets/flat_style.h"

#include "app/support/theme/theme.h"

#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QWidget>

namespace smscope {
namespace {

/// A style and not a style sheet, which would keep palette changes from reaching the widgets.
class FlatStyle : public QProxyStyle {
public:
    FlatStyle() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
        if (element == PE_PanelButtonCommand ||
            (element == PE_PanelLineEdit && frame != nullptr && frame->lineWidth > 0)) {
            drawBox(*option, *painter, element == PE_PanelButtonCommand);
        } else if (element == PE_IndicatorCheckBox) {
            drawCheck(*option, *painter);
        } else if (element == PE_FrameTabBarBase) {
            painter->fillRect(option->rect, currentTheme().panel);
        } else {
            QProxyStyle::drawPrimitive(element, option, painter, widget);
        }
    }

    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
        if (element == CE_Splitter || element == CE_ProgressBarGroove) {
            painter->fillRect(option->rect, currentTheme().border);
        } else if (element == CE_TabBarTabShape) {
            const bool chosen = option->state.testFlag(State_Selected);
            painter->fillRect(option->rect, currentTheme().panel);
            painter->fillRect(option->rect.adjusted(4, option->rect.height() - 2, -4, 0),
                              chosen ? currentTheme().accent : currentTheme().panel);
        } else if (const auto* bar = qstyleoption_cast<const QStyleOptionProgressBar*>(option);
                   element == CE_ProgressBarContents && bar != nullptr && bar->maximum > bar->minimum) {
            QRectF done = option->rect;
            done.setWidth(done.width() * std::max(0, bar->progress - bar->minimum) /
                          (bar->maximum - bar->minimum));
            painter->fillRect(done, currentTheme().accent);
        } else if (element == CE_MenuBarEmptyArea) {
            painter->fillRect(option->rect, currentTheme().panel);
        } else if (element == CE_MenuBarItem && !option->state.testFlag(State_Selected)) {
            // Fusion would draw a rule under it.
            painter->fillRect(option->rect, currentTheme().panel);
            // NOLINTNEXTLINE(bugprone-parent-virtual-call)
            QCommonStyle::drawControl(element, option, painter, widget);
        } else {
            QProxyStyle::drawControl(element, option, painter, widget);
        }
    }

    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override {
        if (control != CC_ScrollBar) {
            QProxyStyle::drawComplexControl(control, option, painter, widget);
            return;
        }
        painter->save();
        painter->fillRect(option->rect, option->palette.window());
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(option->state.testFlag(State_MouseOver) ? currentTheme().mutedText
                                                                  : currentTheme().neutral);
        painter->drawRoundedRect(
            subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2), 3, 3);
        painter->restore();
    }

    [[nodiscard]] QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                                         const QWidget* widget) const override {
        QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
        if (type == CT_PushButton) {
            size.setWidth(std::max(56, contents.width() + 24));
        }
        if (type == CT_ItemViewItem) {
            size.setHeight(std::max(size.height(), 22));
        }
        if (type == CT_PushButton || type == CT_ComboBox || type == CT_LineEdit) {
            size.setHeight(std::max(size.height(), type == CT_PushButton ? 28 : 24));
        }
        return size;
    }

    [[nodiscard]] QRect subElementRect(SubElement element, const QStyleOption* option,
                                       const QWidget* widget) const override {
        const QRect rect = QProxyStyle::subElementRect(element, option, widget);
        return element == SE_LineEditContents ? rect.adjusted(3, 0, -3, 0) : rect;
    }

    [[nodiscard]] int pixelMetric(PixelMetric metric, const QStyleOption* option,
                                  const QWidget* widget) const override {
        return metric == PM_ScrollBarExtent ? 10 : QProxyStyle::pixelMetric(metric, option, widget);
    }

    [[nodiscard]] int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                                QStyleHintReturn* data) const override {
        if (hint == SH_ComboBox_Popup || hint == SH_DialogButtonBox_ButtonsHaveIcons) {
            return 0;
        }
        return QProxyStyle::styleHint(hint, option, widget, data);
    }

private:
    static void drawCheck(const QStyleOption& option, QPainter& painter) {
        const Theme& theme = currentTheme();
        const bool on = option.state.testFlag(State_On);
        const QColor color = option.state.testFlag(State_Enabled) ? theme.accent : theme.neutral;
        const QRectF box = QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5);
        const auto at = [&](double x, double y) {
            return box.topLeft() + QPointF(x * box.width(), y * box.height());
        };
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(on || option.state.testFlag(State_HasFocus) ? color : theme.neutral);
        painter.setBrush(on ? color : theme.background);
        painter.drawRoundedRect(box, 3, 3);
        if (on) {
            painter.setPen(QPen(theme.background, 1.8, Qt::SolidLine, Qt::RoundCap));
            painter.drawPolyline(QPolygonF({at(0.24, 0.52), at(0.43, 0.71), at(0.76, 0.31)}));
        }
        painter.restore();
    }

    static void drawBox(const QStyleOption& option, QPainter& painter, bool button) {
        const Theme& theme = currentTheme();
        const bool down = button && option.state.testAnyFlags(State_Sunken | State_On);
        const bool hovered = button && option.state.testFlags(State_MouseOver | State_Enabled);
        const bool focused = option.state.testFlag(State_HasFocus);
        const double hoverStrength = hovered ? 0.07 : 0;
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(focused || down ? theme.accent : theme.border);
        painter.setBrush(theme.tint(theme.accent, down ? 0.18 : hoverStrength));
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
        painter.restore();
    }
};

} // namespace

QStyle* makeFlatStyle() {
    return new FlatStyle;
}

} // namespace smscope
