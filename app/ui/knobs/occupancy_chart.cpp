#include "app/ui/knobs/occupancy_chart.h"

#include "app/support/theme/theme.h"
#include "app/support/widgets/layouts.h"

#include <QCategoryAxis>
#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QMouseEvent>
#include <QScatterSeries>
#include <QVBoxLayout>

#include <algorithm>
#include <cmath>

namespace smscope {

struct OccupancyChart::Parts {
    QChart* chart = new QChart;
    QChartView* view = new QChartView(chart);
    QLineSeries* line = new QLineSeries;
    QScatterSeries* dot = new QScatterSeries;
    QCategoryAxis* x = new QCategoryAxis;
    QCategoryAxis* y = new QCategoryAxis;
    Knob knob;
    double last = 0;

    void labelValues() const {
        const QStringList stale = x->categoriesLabels();
        for (const QString& label : stale) {
            x->remove(label);
        }
        const bool kib = knob.kind == Knob::Kind::bytes;
        const double stride =
            knob.key == "carveout" ? 25 : std::max(1.0, std::exp2(std::ceil(std::log2(last / 4))));
        x->setStartValue(-last);
        for (int i = 0; i * stride <= last; ++i) {
            const double value = i * stride;
            x->append(kib && i > 0 ? QString("%1K").arg(value / 1024) : QString::number(value), value);
        }
        x->setRange(-0.02 * last, 1.07 * last);
    }
};

OccupancyChart::OccupancyChart() : m_parts(std::make_unique<Parts>()) {
    const Parts& parts = *m_parts;
    parts.chart->legend()->hide();
    parts.chart->setMargins({4, 2, 2, 0});
    parts.chart->layout()->setContentsMargins(0, 0, 0, 0);
    parts.chart->setBackgroundRoundness(6);
    parts.chart->addAxis(parts.x, Qt::AlignBottom);
    parts.chart->addAxis(parts.y, Qt::AlignLeft);
    for (QCategoryAxis* axis : {parts.x, parts.y}) {
        axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
        axis->setLabelsFont(uiFont(11));
        axis->setLineVisible(false);
        axis->setTruncateLabels(false);
    }
    parts.y->setStartValue(-1);
    parts.y->append("0%", 0);
    parts.y->append("50%", 0.5);
    parts.y->append("100%", 1);
    parts.y->setRange(-0.06, 1.08);
    for (QXYSeries* series : std::initializer_list<QXYSeries*>{parts.line, parts.dot}) {
        parts.chart->addSeries(series);
        series->attachAxis(parts.x);
        series->attachAxis(parts.y);
    }
    parts.dot->setMarkerSize(10);
    parts.view->setRenderHint(QPainter::Antialiasing);
    parts.view->setFrameShape(QFrame::NoFrame);
    parts.view->setFocusPolicy(Qt::NoFocus);
    parts.view->setInteractive(false);
    parts.view->viewport()->installEventFilter(this);
    parts.view->viewport()->setCursor(Qt::PointingHandCursor);
    makeColumn(this, 0)->addWidget(parts.view);
    parts.view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    applyColors();
}

OccupancyChart::~OccupancyChart() = default;

void OccupancyChart::setCurve(const std::vector<CurvePoint>& curve, const Knob& knob, QPointF present) {
    QList<QPointF> points;
    for (const CurvePoint& point : curve) {
        if (!points.isEmpty()) {
            points.append({double(point.value), points.back().y()});
        }
        points.append({double(point.value), point.occupancy});
    }
    const double last = curve.empty() ? 1 : std::max(1, curve.back().value);
    const bool newAxis = last != m_parts->last || knob.key != m_parts->knob.key;
    m_parts->knob = knob;
    m_parts->last = last;
    if (newAxis) {
        m_parts->labelValues();
    }
    if (points != m_parts->line->points()) {
        m_parts->line->replace(points);
    }
    if (const QList<QPointF> dot{present}; dot != m_parts->dot->points()) {
        m_parts->dot->replace(dot);
    }
}

void OccupancyChart::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        applyColors();
    }
}

bool OccupancyChart::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::MouseButtonPress) {
        return false;
    }
    const Knob& knob = m_parts->knob;
    const double value = m_parts->chart->mapToValue(static_cast<QMouseEvent*>(event)->position()).x();
    Q_EMIT valueChosen(
        std::clamp(std::round(value / knob.step) * knob.step, knob.min, std::max(knob.min, knob.max)));
    return true;
}

void OccupancyChart::applyColors() {
    const Theme& theme = currentTheme();
    m_parts->view->setBackgroundBrush(theme.panel);
    m_parts->chart->setBackgroundBrush(theme.background);
    m_parts->chart->setBackgroundPen(QPen(theme.border));
    m_parts->line->setPen(QPen(theme.accent, 1.6));
    m_parts->dot->setBrush(theme.warning);
    m_parts->dot->setPen(QPen(theme.background));
    for (QCategoryAxis* axis : {m_parts->x, m_parts->y}) {
        axis->setLabelsColor(theme.mutedText);
        axis->setGridLineColor(theme.grid);
    }
}

} // namespace smscope
