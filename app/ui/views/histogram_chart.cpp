#include "app/ui/views/histogram_chart.h"

#include "app/paint/canvas/ink.h"
#include "app/paint/scene/labels.h"
#include "app/paint/scene/time_format.h"
#include "app/ui/views/follower.h"
#include "app/ui/views/timeline/hover_card.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QGraphicsLayout>
#include <QKeyEvent>
#include <QLineSeries>

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

void setHistogramTicks(QCategoryAxis* axis, const std::vector<Tick>& ticks, double from, double to) {
    for (const QString& label : axis->categoriesLabels()) {
        axis->remove(label);
    }
    axis->setRange(from, to);
    axis->setStartValue(from - 1);
    for (const Tick& tick : ticks) {
        axis->append(tick.label, tick.time);
    }
    axis->setLabelsColor(currentTheme().mutedText);
    axis->setGridLineColor(currentTheme().grid);
}

} // namespace

HistogramChart::HistogramChart(std::function<void(const DurationBin&)> choose)
    : m_choose(std::move(choose)), m_durationAxis(new QCategoryAxis), m_countAxis(new QCategoryAxis),
      m_bars(new QAreaSeries), m_selectedBar(new QAreaSeries) {
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(200, 110);
    viewport()->setMouseTracking(true);
    chart()->legend()->hide();
    chart()->setBackgroundRoundness(0);
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    for (QCategoryAxis* axis : {m_durationAxis, m_countAxis}) {
        axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
        axis->setLabelsFont(uiFont(11));
        axis->setTruncateLabels(false);
        axis->setLineVisible(false);
        chart()->addAxis(axis, axis == m_countAxis ? Qt::AlignLeft : Qt::AlignBottom);
    }
    m_durationAxis->setGridLineVisible(false);
    for (QAreaSeries* series : {m_bars, m_selectedBar}) {
        series->setUpperSeries(new QLineSeries(series));
        series->setPen(Qt::NoPen);
        chart()->addSeries(series);
        series->attachAxis(m_durationAxis);
        series->attachAxis(m_countAxis);
    }
}

void HistogramChart::setHistogram(Histogram histogram) {
    m_shown = std::move(histogram);
    plot();
}

void HistogramChart::resizeEvent(QResizeEvent* event) {
    QChartView::resizeEvent(event);
    plot();
}

void HistogramChart::mouseMoveEvent(QMouseEvent* event) {
    m_hover = event->position();
    viewport()->update();
}

void HistogramChart::leaveEvent(QEvent* /*event*/) {
    m_hover.reset();
    viewport()->update();
}

void HistogramChart::mousePressEvent(QMouseEvent* event) {
    if (const auto bin = binAt(event->position())) {
        choose(*bin);
    }
}

void HistogramChart::keyPressEvent(QKeyEvent* event) {
    const int step = arrowStep(*event).x();
    if (step == 0) {
        event->ignore();
        return;
    }
    const size_t count = bins().size();
    // Stepping left of the first wraps to a number past the last.
    size_t bin = step > 0 ? 0 : count - 1;
    if (const std::optional<size_t> selected = selectedBin()) {
        bin = *selected + step;
    }
    while (bin < count && bins()[bin].count == 0) {
        bin += step;
    }
    if (bin < count) {
        choose(bin);
    }
}

void HistogramChart::paintEvent(QPaintEvent* event) {
    const Theme& theme = currentTheme();
    if (!bins().empty()) {
        QChartView::paintEvent(event);
    }
    QPainter painter(viewport());
    const Ink ink(painter, 12);
    if (bins().empty()) {
        ink.fill(rect(), theme.background);
        ink.text(rect(), Qt::AlignHCenter, m_shown.caption, theme.mutedText);
        return;
    }
    const Durations& durations = m_shown.durations;
    const TimeFormat format(shownScene());
    const auto length = [&](Ticks ticks) { return format.length(static_cast<double>(ticks)); };
    const QRectF line(10, 4, width() - 20, 18);
    ink.text(line, Qt::AlignLeft, m_shown.caption, theme.text, Ink::strong, Qt::ElideMiddle);
    const QString count = countText(durations.count, m_shown.noun);
    QString spread =
        tr("%1: least %2, median %3, most %4")
            .arg(count, length(durations.shortest), length(durations.median), length(durations.longest));
    if (ink.widthOf(spread, Ink::small) > line.width()) {
        spread = tr("%1: %2 to %3").arg(count, length(durations.shortest), length(durations.longest));
    }
    ink.text(line.translated(0, 16), Qt::AlignLeft, spread, theme.mutedText, Ink::small);
    if (const auto bin = m_hover ? binAt(*m_hover) : std::nullopt) {
        paintHoverCard(
            painter, theme,
            {countText(bins()[*bin].count, m_shown.noun),
             {{tr("From"), length(durations.edge(*bin))}, {tr("Up to"), length(durations.edge(*bin + 1))}}},
            *m_hover, rect());
    }
}

Scene HistogramChart::shownScene() const {
    return {.timeline = m_shown.timeline, .options = m_shown.options};
}

std::optional<size_t> HistogramChart::selectedBin() const {
    return m_shown.selected ? m_shown.durations.bin_of(*m_shown.selected) : std::nullopt;
}

std::optional<size_t> HistogramChart::binAt(QPointF point) const {
    if (bins().empty() || !chart()->plotArea().contains(point)) {
        return std::nullopt;
    }
    const double bin = std::floor(chart()->mapToValue(point, m_bars).x());
    return bin >= 0 && bin < static_cast<double>(bins().size()) ? std::optional(static_cast<size_t>(bin))
                                                                : std::nullopt;
}

void HistogramChart::choose(size_t bin) {
    // A copy, since the choice may bring another histogram.
    if (const DurationBin chosen = bins()[bin]; chosen.count > 0) {
        m_choose(chosen);
    }
}

void HistogramChart::plot() {
    viewport()->update();
    if (bins().empty()) {
        return;
    }
    const auto mostInABin = static_cast<double>(std::ranges::max(bins(), {}, &DurationBin::count).count);
    const double digits = std::floor(std::log10(mostInABin) + 1);
    const QRectF area = QRectF(rect()).adjusted(24 + 7.5 * digits, 46, -24, -26);
    chart()->setBackgroundBrush(currentTheme().background);
    chart()->setPlotArea(area);
    plotDurationAxis(area.width());
    plotCountAxis(mostInABin, area.height());
    // A lone outlier is what people look for, so no bar is lower than two pixels.
    plotBars(2 * mostInABin / std::max(area.height(), 2.0));
}

/// Its values count bins, and its labels are durations.
void HistogramChart::plotDurationAxis(double pixels) {
    const auto binCount = static_cast<double>(bins().size());
    const double marginBins = std::max(0.5, (12 - binCount) / 2);
    const auto first = static_cast<double>(m_shown.durations.first);
    const auto binWidth = static_cast<double>(m_shown.durations.bin_width);
    const TimeWindow durations{std::max(0.0, first - marginBins * binWidth),
                               first + (binCount + marginBins) * binWidth};
    // A narrow chart sets its labels closer, so as to have more than one.
    const double labelPixels = std::clamp(pixels / 4, 52.0, 76.0);
    const double spacing = durations.length() * labelPixels / std::max(pixels, 80.0);
    std::vector<Tick> ticks = TimeFormat(shownScene()).ticks(durations, spacing);
    for (Tick& tick : ticks) {
        tick.time = (tick.time - first) / binWidth;
    }
    setHistogramTicks(m_durationAxis, ticks, -marginBins, binCount + marginBins);
}

void HistogramChart::plotCountAxis(double most, double pixels) {
    const auto step = static_cast<std::int64_t>(roundStep(std::max(1.0, most * 22 / std::max(pixels, 44.0))));
    std::vector<Tick> ticks;
    for (std::int64_t count = 0; static_cast<double>(count) <= most; count += step) {
        ticks.push_back({static_cast<double>(count), countText(count)});
    }
    setHistogramTicks(m_countAxis, ticks, 0, most);
}

void HistogramChart::plotBars(double leastHeight) {
    const auto outline = [&](size_t bin) {
        const auto x = static_cast<double>(bin);
        const auto count = static_cast<double>(bins()[bin].count);
        const double height = count > 0 ? std::max(count, leastHeight) : 0;
        return QList<QPointF>{{x + 0.06, 0}, {x + 0.06, height}, {x + 0.94, height}, {x + 0.94, 0}};
    };
    QList<QPointF> points;
    for (size_t bin = 0; bin < bins().size(); ++bin) {
        points += outline(bin);
    }
    m_bars->upperSeries()->replace(points);
    m_bars->setColor(m_shown.color);
    const std::optional<size_t> selected = selectedBin();
    m_selectedBar->upperSeries()->replace(outline(selected.value_or(0)));
    m_selectedBar->setVisible(selected.has_value());
    m_selectedBar->setColor(currentTheme().text);
}

} // namespace smscope
