#include "app/ui/views/duration_histogram.h"

#include "app/paint/scene/labels.h"
#include "app/support/text.h"
#include "app/support/worker.h"
#include "app/ui/views/follower.h"
#include "app/ui/views/histogram_chart.h"
#include "app/ui/views/timeline/timeline_view.h"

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
    if (!population.timeline) {
        return {};
    }
    const Timeline& timeline = *population.timeline;
    const TimeRange starts = population.starts;
    const std::vector<LaunchIndex> launches =
        population.launch
            ? std::vector{*population.launch}
            : timeline.launches_in(static_cast<double>(starts.start), static_cast<double>(starts.end));
    return durations_of(timeline, launches, starts, mostHistogramBins, progress);
}

class BlockHistogram : public HistogramChart {
public:
    explicit BlockHistogram(TimelineView& view)
        : HistogramChart([this](const DurationBin& bin) { selectLongest(bin); }), m_view(view) {
        setObjectName("durationChart");
        setAccessibleName(tr("Histogram of block durations"));
    }

    void refresh() {
        const Population wanted = populationOf(m_view.scene());
        if (wanted != m_wanted) {
            m_wanted = wanted;
            const auto count = [wanted](const Progress& progress) {
                return countDurations(wanted, progress);
            };
            const auto done = [this, wanted](Durations durations) {
                m_counted = wanted;
                m_durations = std::move(durations);
                setHistogram(histogram());
            };
            m_worker.supersede({{}, count, done});
        }
        setHistogram(histogram());
    }

private:
    [[nodiscard]] Histogram histogram() const {
        if (m_durations.bins.empty()) {
            return {.caption = whyEmpty()};
        }
        const Timeline& timeline = *m_counted.timeline;
        Histogram shown{.timeline = m_counted.timeline,
                        .options = m_view.options(),
                        .durations = m_durations,
                        .noun = wordsOf(timeline).block};
        if (const std::optional<LaunchIndex> launch = m_counted.launch) {
            shown.caption = tr("Durations in %1").arg(launchCaption(timeline.trace(), *launch));
            shown.color =
                currentTheme().seriesColor(static_cast<size_t>(timeline.launches()[*launch].kernel));
        } else {
            shown.caption =
                tr("Durations of what starts in the range (%1)").arg(plainText(to_string(timeline.source())));
            shown.color = currentTheme().accent;
        }
        if (const auto ref = m_view.selection().block(); ref && m_counted == m_wanted) {
            shown.selected = timeline.block(*ref).end - timeline.block(*ref).start;
        }
        return shown;
    }

    [[nodiscard]] QString whyEmpty() const {
        if (m_counted != m_wanted) {
            return {};
        }
        return m_view.selection().range ? tr("Nothing starts in this range.")
                                        : noBlocksMessage(m_view.scene());
    }

    void selectLongest(const DurationBin& bin) {
        if (m_counted.timeline == m_view.scene().timeline) {
            m_view.select(Selection::of(bin.longest));
            m_view.revealSelection();
        }
    }

    TimelineView& m_view;
    Population m_wanted;
    Population m_counted;
    Durations m_durations;
    Worker m_worker;
};

} // namespace

DurationHistogram::DurationHistogram(TimelineView* view, QWidget* parent) : QWidget(parent) {
    auto* chart = new BlockHistogram(*view);
    fillWithFollower(this, chart, view, [chart] { chart->refresh(); });
}

} // namespace smscope
