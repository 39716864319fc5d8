#include "app/ui/views/duration_histogram.h"

#include "app/paint/canvas/ink.h"
#include "app/paint/scene/labels.h"
#include "app/paint/scene/time_format.h"
#include "app/support/text.h"
#include "app/support/worker.h"
#include "app/ui/views/follower.h"
#include "app/ui/views/timeline/hover_card.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "core/base/units.h"
#include "core/timeline/durations.h"

#include <QAreaSeries>
#include <QBoxLayout>
#include <QCategoryAxis>
#include <QChartView>
#include <QGraphicsLayout>
#include <QKeyEvent>
#include <QLineSeries>

#include <cmath>

namespace smscope {
namespace {

/// Which blocks a histogram counts.
struct Population {
    TimelinePtr timeline;
    std::optional<size_t> launch; ///< Empty for all.
    TimeRange starts{INT64_MIN, INT64_MAX};

    bool operator==(const Population&) const = default;
};

Population populationOf(const Scene& scene) {
    if (scene.selection.range) {
        return {scene.timeline, {}, *scene.selection.range};
    }
    const std::optional<size_t> launch = launchInFocus(scene);
    return launch ? Population{scene.timeline, launch} : Population();
}

Durations countDurations(const Population& population, const Progress& progress) {
    constexpr size_t maxBins = 48;
    std::vector<size_t> launches;
    for (size_t i = 0; population.timeline && i < population.timeline->launches().size(); ++i) {
        const TimeRange time = population.timeline->launches()[i].time;
        if (population.launch.value_or(i) == i && time.end >= population.starts.start &&
            time.start < population.starts.end) {
            launches.push_back(i);
        }
    }
    return launches.empty()
               ? Durations()
               : durations_of(*population.timeline, launches, population.starts, maxBins, progress);
}

class HistogramChart : public QChartView {
public:
    HistogramChart(TimelineView* view, QWidget* parent) : QChartView(parent), m_view(*view) {
        setObjectName("durationChart");
        setAccessibleName(tr("Histogram of block durations"));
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

    [[nodiscard]] QSize sizeHint() const override { return {420, 170}; }

    void refresh() {
        const Population wanted = populationOf(m_view.scene());
        if (wanted != std::exchange(m_wanted, wanted)) {
            m_worker.supersede(
                {{},
                 [wanted](const Progress& progress) { return countDurations(wanted, progress); },
                 [this, wanted](const Durations& durations) {
                     m_shown = wanted;
                     m_durations = durations;
                     plot();
                 }});
        }
        plot();
    }

protected:
    void resizeEvent(QResizeEvent* event) override {
        QChartView::resizeEvent(event);
        plot();
    }

    void mouseMoveEvent(QMouseEvent* event) override {
        m_hover = event->position();
        viewport()->update();
    }

    void leaveEvent(QEvent* /*event*/) override {
        m_hover.reset();
        viewport()->update();
    }

    void mousePressEvent(QMouseEvent* event) override {
        if (const auto bin = binAt(event->position())) {
            choose(*bin);
        }
    }

    void keyPressEvent(QKeyEvent* event) override {
        const int step = event->key() == Qt::Key_Right ? 1 : event->key() == Qt::Key_Left ? -1 : 0;
        if (step == 0) {
            event->ignore();
            return;
        }
        const size_t count = m_durations.bins.size();
        size_t bin = selectedBin() ? *selectedBin() + step : step > 0 ? 0 : count - 1;
        while (bin < count && m_durations.bins[bin].count == 0) {
            bin += step;
        }
        if (bin < count) {
            choose(bin);
        }
    }

    void paintEvent(QPaintEvent* event) override {
        const Theme& theme = currentTheme();
        if (isReady()) {
            QChartView::paintEvent(event);
        }
        QPainter painter(viewport());
        const Ink ink(painter, 12);
        if (!isReady()) {
            ink.fill(rect(), theme.background);
            const bool ranged = m_view.selection().range.has_value();
            ink.text(rect(), Qt::AlignHCenter,
                     m_worker.busy() ? QString()
                     : ranged        ? tr("Nothing starts in this range.")
                                     : noBlocksMessage(m_view.scene()),
                     theme.mutedText);
            return;
        }
        const TimeFormat format(shownScene());
        const auto length = [&](Ticks ticks) { return format.length(static_cast<double>(ticks)); };
        const std::string_view noun = wordsOf(*m_shown.timeline).block;
        const QRectF line(10, 4, width() - 20, 18);
        ink.text(line, Qt::AlignLeft, caption(), theme.text, Ink::strong, Qt::ElideMiddle);
        ink.text(line.translated(0, 16), Qt::AlignLeft,
                 tr("%1: least %2, median %3, most %4")
                     .arg(plainText(format_count(m_durations.count, noun)), length(m_durations.shortest),
                          length(m_durations.median), length(m_durations.longest)),
                 theme.mutedText, Ink::small);
        if (const auto bin = m_hover ? binAt(*m_hover) : std::nullopt) {
            paintHoverCard(painter, theme,
                           {plainText(format_count(m_durations.bins[*bin].count, noun)),
                            {{tr("From"), length(m_durations.edge(*bin))},
                             {tr("Up to"), length(m_durations.edge(*bin + 1))}}},
                           *m_hover, rect());
        }
    }

private:
    [[nodiscard]] bool isReady() const { return !m_durations.bins.empty(); }

    [[nodiscard]] Scene shownScene() const {
        return {.timeline = m_shown.timeline, .options = m_view.options()};
    }

    [[nodiscard]] QString caption() const {
        return m_shown.launch
                   ? tr("Durations in %1").arg(launchCaption(m_shown.timeline->trace(), *m_shown.launch))
                   : tr("Durations of what starts in the range (%1)")
                         .arg(plainText(to_string(m_shown.timeline->source())));
    }

    [[nodiscard]] std::optional<size_t> selectedBin() const {
        const auto ref = m_view.selection().block();
        if (!ref || m_shown != populationOf(m_view.scene())) {
            return std::nullopt;
        }
        return m_durations.bin_of(m_shown.timeline->block(*ref).end - m_shown.timeline->block(*ref).start);
    }

    [[nodiscard]] std::optional<size_t> binAt(QPointF point) const {
        if (!isReady() || !chart()->plotArea().contains(point)) {
            return std::nullopt;
        }
        const double bin = std::floor(chart()->mapToValue(point, m_bars).x());
        return bin >= 0 && bin < static_cast<double>(m_durations.bins.size())
                   ? std::optional(static_cast<size_t>(bin))
                   : std::nullopt;
    }

    void choose(size_t bin) {
        if (const DurationBin its = m_durations.bins[bin];
            its.count > 0 && m_shown.timeline == m_view.scene().timeline) {
            m_view.select({its.longest.launch, its.longest.position, {}});
            m_view.revealSelection();
        }
    }

    static void setTicks(QCategoryAxis* axis, const std::vector<Tick>& ticks, double from, double to) {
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

    /// The horizontal axis counts bins.
    void plot() {
        const Theme& theme = currentTheme();
        viewport()->update();
        if (!isReady()) {
            return;
        }
        const auto bins = static_cast<double>(m_durations.bins.size());
        const auto most =
            static_cast<double>(std::ranges::max(m_durations.bins, {}, &DurationBin::count).count);
        const QRectF area =
            QRectF(rect()).adjusted(24 + 7.5 * std::floor(std::log10(most) + 1), 46, -24, -26);
        chart()->setBackgroundBrush(theme.background);
        chart()->setPlotArea(area);

        const double margin = std::max(0.5, (12 - bins) / 2);
        const auto first = static_cast<double>(m_durations.first);
        const auto binWidth = static_cast<double>(m_durations.bin_width);
        const TimeWindow window{std::max(0.0, first - margin * binWidth), first + (bins + margin) * binWidth};
        std::vector<Tick> ticks =
            TimeFormat(shownScene()).ticks(window, window.length() * 76 / std::max(area.width(), 80.0));
        std::ranges::for_each(ticks, [&](Tick& tick) { tick.time = (tick.time - first) / binWidth; });
        setTicks(m_durationAxis, ticks, -margin, bins + margin);

        const auto step =
            static_cast<std::int64_t>(roundStep(std::max(1.0, most * 22 / std::max(area.height(), 44.0))));
        ticks.clear();
        for (std::int64_t count = 0; static_cast<double>(count) <= most; count += step) {
            ticks.push_back({static_cast<double>(count), plainText(format_count(count))});
        }
        setTicks(m_countAxis, ticks, 0, most);

        // A lone outlier is what people look for, so no bar is too low to see.
        const double least = 2 * most / std::max(area.height(), 2.0);
        const auto outline = [&](size_t bin) {
            const auto x = static_cast<double>(bin);
            const auto count = static_cast<double>(m_durations.bins[bin].count);
            const double height = count > 0 ? std::max(count, least) : 0;
            return QList<QPointF>{{x + 0.06, 0}, {x + 0.06, height}, {x + 0.94, height}, {x + 0.94, 0}};
        };
        QList<QPointF> points;
        for (size_t bin = 0; bin < m_durations.bins.size(); ++bin) {
            points += outline(bin);
        }
        m_bars->upperSeries()->replace(points);
        m_bars->setColor(m_shown.launch ? theme.seriesColor(static_cast<size_t>(
                                              m_shown.timeline->launches()[*m_shown.launch].kernel))
                                        : theme.accent);
        m_selectedBar->upperSeries()->replace(outline(selectedBin().value_or(0)));
        m_selectedBar->setVisible(selectedBin().has_value());
        m_selectedBar->setColor(theme.text);
    }

    TimelineView& m_view;
    QCategoryAxis* m_durationAxis = new QCategoryAxis;
    QCategoryAxis* m_countAxis = new QCategoryAxis;
    QAreaSeries* m_bars = new QAreaSeries;
    QAreaSeries* m_selectedBar = new QAreaSeries;
    Population m_wanted;
    Population m_shown;
    Durations m_durations;
    std::optional<QPointF> m_hover;
    Worker m_worker;
};

} // namespace

DurationHistogram::DurationHistogram(TimelineView* view, QWidget* parent) : QWidget(parent) {
    auto* chart = new HistogramChart(view, this);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(chart);
    setFocusProxy(chart);
    new ViewFollower(view, this, [chart] { chart->refresh(); });
}

} // namespace smscope
