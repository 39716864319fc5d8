#include "app/ui/views/duration_histogram.h"

#include "app/paint/canvas/ink.h"
#include "app/paint/scene/labels.h"
#include "app/paint/scene/time_format.h"
#include "app/support/text.h"
#include "app/support/worker.h"
#include "app/ui/views/follower.h"
#include "app/ui/views/timeline/hover_card.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "core/timeline/durations.h"

#include <QAreaSeries>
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
    std::optional<LaunchIndex> launch; ///< Empty for all.
    TimeRange starts{INT64_MIN, INT64_MAX};

    bool operator==(const Population&) const = default;
};

Population populationOf(const Scene& scene) {
    if (scene.selection.range) {
        return {scene.timeline, {}, *scene.selection.range};
    }
    const std::optional<LaunchIndex> launch = launchInFocus(scene);
    return launch ? Population{scene.timeline, launch} : Population();
}

Durations countDurations(const Population& population, const Progress& progress) {
    constexpr size_t maxBins = 48;
    if (!population.timeline) {
        return {};
    }
    const Timeline& timeline = *population.timeline;
    const TimeRange starts = population.starts;
    const std::vector<LaunchIndex> launches =
        population.launch
            ? std::vector{*population.launch}
            : timeline.launches_in(static_cast<double>(starts.start), static_cast<double>(starts.end));
    return durations_of(timeline, launches, starts, maxBins, progress);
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
        if (wanted != m_wanted) {
            m_wanted = wanted;
            const auto count = [wanted](const Progress& progress) {
                return countDurations(wanted, progress);
            };
            const auto show = [this, wanted](Durations durations) {
                m_shown = wanted;
                m_durations = std::move(durations);
                plot();
            };
            m_worker.supersede({{}, count, show});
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
        const int step = arrowStep(*event).x();
        if (step == 0) {
            event->ignore();
            return;
        }
        const size_t count = m_durations.bins.size();
        // Stepping left of the first wraps to a number past the last.
        size_t bin = step > 0 ? 0 : count - 1;
        if (const std::optional<size_t> selected = selectedBin()) {
            bin = *selected + step;
        }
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
            ink.text(rect(), Qt::AlignHCenter, whyEmpty(), theme.mutedText);
            return;
        }
        const TimeFormat format(shownScene());
        const auto length = [&](Ticks ticks) { return format.length(static_cast<double>(ticks)); };
        const std::string_view noun = wordsOf(*m_shown.timeline).block;
        const QRectF line(10, 4, width() - 20, 18);
        ink.text(line, Qt::AlignLeft, caption(), theme.text, Ink::strong, Qt::ElideMiddle);
        ink.text(line.translated(0, 16), Qt::AlignLeft,
                 tr("%1: least %2, median %3, most %4")
                     .arg(countText(m_durations.count, noun), length(m_durations.shortest),
                          length(m_durations.median), length(m_durations.longest)),
                 theme.mutedText, Ink::small);
        if (const auto bin = m_hover ? binAt(*m_hover) : std::nullopt) {
            paintHoverCard(painter, theme,
                           {countText(m_durations.bins[*bin].count, noun),
                            {{tr("From"), length(m_durations.edge(*bin))},
                             {tr("Up to"), length(m_durations.edge(*bin + 1))}}},
                           *m_hover, rect());
        }
    }

private:
    [[nodiscard]] bool isReady() const { return !m_durations.bins.empty(); }

    [[nodiscard]] QString whyEmpty() const {
        if (m_worker.busy()) {
            return {};
        }
        return m_view.selection().range ? tr("Nothing starts in this range.")
                                        : noBlocksMessage(m_view.scene());
    }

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
            m_view.select(Selection::of(its.longest));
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

    void plot() {
        viewport()->update();
        if (!isReady()) {
            return;
        }
        const auto mostInABin =
            static_cast<double>(std::ranges::max(m_durations.bins, {}, &DurationBin::count).count);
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
    void plotDurationAxis(double pixels) {
        const auto bins = static_cast<double>(m_durations.bins.size());
        const double marginBins = std::max(0.5, (12 - bins) / 2);
        const auto first = static_cast<double>(m_durations.first);
        const auto binWidth = static_cast<double>(m_durations.bin_width);
        const TimeWindow durations{std::max(0.0, first - marginBins * binWidth),
                                   first + (bins + marginBins) * binWidth};
        const double spacing = durations.length() * 76 / std::max(pixels, 80.0);
        std::vector<Tick> ticks = TimeFormat(shownScene()).ticks(durations, spacing);
        for (Tick& tick : ticks) {
            tick.time = (tick.time - first) / binWidth;
        }
        setTicks(m_durationAxis, ticks, -marginBins, bins + marginBins);
    }

    void plotCountAxis(double most, double pixels) {
        const auto step =
            static_cast<std::int64_t>(roundStep(std::max(1.0, most * 22 / std::max(pixels, 44.0))));
        std::vector<Tick> ticks;
        for (std::int64_t count = 0; static_cast<double>(count) <= most; count += step) {
            ticks.push_back({static_cast<double>(count), countText(count)});
        }
        setTicks(m_countAxis, ticks, 0, most);
    }

    void plotBars(double leastHeight) {
        const auto outline = [&](size_t bin) {
            const auto x = static_cast<double>(bin);
            const auto count = static_cast<double>(m_durations.bins[bin].count);
            const double height = count > 0 ? std::max(count, leastHeight) : 0;
            return QList<QPointF>{{x + 0.06, 0}, {x + 0.06, height}, {x + 0.94, height}, {x + 0.94, 0}};
        };
        QList<QPointF> points;
        for (size_t bin = 0; bin < m_durations.bins.size(); ++bin) {
            points += outline(bin);
        }
        const Theme& theme = currentTheme();
        QColor color = theme.accent;
        if (m_shown.launch) {
            color =
                theme.seriesColor(static_cast<size_t>(m_shown.timeline->launches()[*m_shown.launch].kernel));
        }
        m_bars->upperSeries()->replace(points);
        m_bars->setColor(color);
        const std::optional<size_t> selected = selectedBin();
        m_selectedBar->upperSeries()->replace(outline(selected.value_or(0)));
        m_selectedBar->setVisible(selected.has_value());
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
    fillWithFollower(this, chart, view, [chart] { chart->refresh(); });
}

} // namespace smscope
