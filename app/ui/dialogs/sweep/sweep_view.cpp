#include "app/ui/dialogs/sweep/sweep_view.h"

#include "app/paint/sweep/sweep_geometry.h"
#include "app/paint/sweep/sweep_painter.h"
#include "core/base/units.h"

#include <QKeyEvent>
#include <QPainter>

namespace smscope {
namespace {

QString describeSweepPoint(const Sweep& sweep, const SweepPoint& point) {
    std::string text = setting_of(sweep, point) + ":";
    if (!point.samples_ns.empty()) {
        text += " " + format_ns(point.median_ns());
        text += point.samples_ns.size() > 1
                    ? fmt::format(" ({} to {}).", format_ns(point.low_ns()), format_ns(point.high_ns()))
                    : ".";
    }
    if (point.occupancy) {
        text += fmt::format(" {} occupancy, {} registers.", format_percent(*point.occupancy), *point.regs);
    }
    return QString::fromStdString(text +
                                  (point.status == PointStatus::not_run ? " not run" : " " + point.problem))
        .simplified();
}

} // namespace

SweepView::SweepView(QWidget* parent) : QWidget(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(720, 380);
    setAccessibleName("Sweep chart");
}

void SweepView::setSweep(Sweep sweep) {
    if (m_selected >= sweep.points.size()) {
        m_selected.reset();
    }
    m_sweep = std::move(sweep);
    update();
}

void SweepView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (m_sweep) {
        paintSweep(painter, *m_sweep, size(), currentTheme(), m_selected);
        return;
    }
    painter.fillRect(rect(), currentTheme().background);
    painter.setPen(currentTheme().mutedText);
    painter.drawText(rect(), Qt::AlignCenter, "Choose one or two knobs and their values, then Start.");
}

void SweepView::mouseMoveEvent(QMouseEvent* event) {
    if (m_sweep) {
        select(SweepGeometry(*m_sweep, size()).pointAt(event->position()));
    }
}

void SweepView::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
    chooseSelected();
}

void SweepView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter || event->key() == Qt::Key_Space) {
        chooseSelected();
        return;
    }
    const auto row = m_sweep ? std::ssize(m_sweep->axes[0].values) : 0;
    const std::map<int, std::ptrdiff_t> steps{
        {Qt::Key_Left, -1}, {Qt::Key_Right, 1}, {Qt::Key_Down, -row}, {Qt::Key_Up, row}};
    if (!m_sweep || !steps.contains(event->key())) {
        QWidget::keyPressEvent(event);
    } else if (const size_t next = m_selected ? *m_selected + static_cast<size_t>(steps.at(event->key())) : 0;
               next < m_sweep->points.size()) {
        select(next);
    }
}

void SweepView::select(std::optional<size_t> point) {
    if (std::exchange(m_selected, point) != point) {
        setCursor(point ? Qt::PointingHandCursor : Qt::ArrowCursor);
        update();
        if (point) {
            Q_EMIT pointDescribed(describeSweepPoint(*m_sweep, m_sweep->points[*point]));
        }
    }
}

void SweepView::chooseSelected() {
    if (m_selected && m_sweep->points[*m_selected].status != PointStatus::does_not_fit) {
        Q_EMIT pointChosen(*m_selected);
    }
}

} // namespace smscope
