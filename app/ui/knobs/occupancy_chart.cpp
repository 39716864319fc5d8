#include "app/ui/knobs/occupancy_chart.h"

#include "app/support/theme/theme.h"
#include "app/support/widgets/layouts.h"
#include "core/scenario/knob_scale.h"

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

struct OccupancyChart::Plot {
    QChart* chart = new QChart;
    QChartView* view = new QChartView(chart);
    QLineSeries* line = new QLineSeries;
    QScatterSeries* dot = new QScatterSeries;
    QCategoryAxis* x = new QCategoryAxis;
    QCategoryAxis* y = new QCategoryAxis;
    Knob knob;
    double last = 0; ///< The largest value of the knob on the curve.

    void labelValues() const {
        const QStringList stale = x->categoriesLabels();
        for (const QString& label : stale) {
            x->remove(label);
        }
        const bool kib = knob.kind == KnobKind::bytes;
        const double powerOfTwo = std::max(1.0, std::exp2(std::ceil(std::log2(last / 4))));
        const double stride = knob.scale.unit == "%" ? 25 : powerOfTwo;
        x->setStartValue(-last);
        for (int i = 0; i * stride <= last; ++i) {
            const double value = i * stride;
            x->append(kib && i > 0 ? QString("%1K").arg(value / 1024) : QString::number(value), value);
        }
        x->setRange(-0.02 * last, 1.07 * last);
    }
};

OccupancyChart::OccupancyChart() : m_plot(std::make_unique<Plot>()) {
    const Plot& plot = *m_plot;
    plot.chart->legend()->hide();
    plot.chart->setMargins({4, 2, 2, 0});
    plot.chart->layout()->setContentsMargins(0, 0, 0, 0);
    plot.chart->setBackgroundRoundness(6);
    plot.chart->addAxis(plot.x, Qt::AlignBottom);
    plot.chart->addAxis(plot.y, Qt::AlignLeft);
    for (QCategoryAxis* axis : {plot.x, plot.y}) {
        axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
        axis->setLabelsFont(uiFont(11));
        axis->setLineVisible(false);
        axis->setTruncateLabels(false);
    }
    plot.y->setStartValue(-1);
    plot.y->append("0%", 0);
    plot.y->append("50%", 0.5);
    plot.y->append("100%", 1);
    plot.y->setRange(-0.06, 1.08);
    for (QXYSeries* series : std::initializer_list<QXYSeries*>{plot.line, plot.dot}) {
        plot.chart->addSeries(series);
        series->attachAxis(plot.x);
        series->attachAxis(plot.y);
    }
    plot.dot->setMarkerSize(10);
    plot.view->setRenderHint(QPainter::Antialiasing);
    plot.view->setFrameShape(QFrame::NoFrame);
    plot.view->setFocusPolicy(Qt::NoFocus);
    plot.view->setInteractive(false);
    plot.view->viewport()->installEventFilter(this);
    plot.view->viewport()->setCursor(Qt::PointingHandCursor);
    makeColumn(this, 0)->addWidget(plot.view);
    plot.view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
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
    const bool newAxis = last != m_plot->last || knob.key != m_plot->knob.key;
    m_plot->knob = knob;
    m_plot->last = last;
    if (newAxis) {
        m_plot->labelValues();
    }
    if (points != m_plot->line->points()) {
        m_plot->line->replace(points);
    }
    if (const QList<QPointF> dot{present}; dot != m_plot->dot->points()) {
        m_plot->dot->replace(dot);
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
    const double value = m_plot->chart->mapToValue(static_cast<QMouseEvent*>(event)->position()).x();
    Q_EMIT valueChosen(nearest_value(m_plot->knob, value));
    return true;
}

void OccupancyChart::applyColors() {
    const Theme& theme = currentTheme();
    m_plot->view->setBackgroundBrush(theme.panel);
    m_plot->chart->setBackgroundBrush(theme.background);
    m_plot->chart->setBackgroundPen(QPen(theme.border));
    m_plot->line->setPen(QPen(theme.accent, 1.6));
    m_plot->dot->setBrush(theme.warning);
    m_plot->dot->setPen(QPen(theme.background));
    for (QCategoryAxis* axis : {m_plot->x, m_plot->y}) {
        axis->setLabelsColor(theme.mutedText);
        axis->setGridLineColor(theme.grid);
    }
}

} // namespace smscope
