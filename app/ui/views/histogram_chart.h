#pragma once

#include "app/paint/scene/scene.h"
#include "core/timeline/durations.h"

#include <QChartView>

#include <functional>

class QAreaSeries;
class QCategoryAxis;

namespace smscope {

inline constexpr size_t mostHistogramBins = 48;

/// All that a HistogramChart shows.
struct Histogram {
    TimelinePtr timeline; ///< With `options`, it says how times are written.
    ViewOptions options;
    Durations durations;
    QString caption;       ///< Without durations, why there are none.
    std::string_view noun; ///< What is counted, such as "block".
    QColor color;
    std::optional<Ticks> selected; ///< The duration whose bar stands out.
};

/// Bars of durations, which the mouse and the arrow keys choose among.
class HistogramChart : public QChartView {
public:
    /// `choose` is never given an empty bin.
    explicit HistogramChart(std::function<void(const DurationBin&)> choose);

    void setHistogram(Histogram histogram);
    [[nodiscard]] QSize sizeHint() const override { return {420, 170}; }

protected:
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] const std::vector<DurationBin>& bins() const { return m_shown.durations.bins; }
    [[nodiscard]] Scene shownScene() const;
    [[nodiscard]] std::optional<size_t> selectedBin() const;
    [[nodiscard]] std::optional<size_t> binAt(QPointF point) const;
    void choose(size_t bin);
    void plot();
    void plotDurationAxis(double pixels);
    void plotCountAxis(double most, double pixels);
    void plotBars(double leastHeight);

    std::function<void(const DurationBin&)> m_choose;
    QCategoryAxis* m_durationAxis;
    QCategoryAxis* m_countAxis;
    QAreaSeries* m_bars;
    QAreaSeries* m_selectedBar;
    Histogram m_shown;
    std::optional<QPointF> m_hover;
};

} // namespace smscope
