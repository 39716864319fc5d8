#pragma once

#include "app/model/setup.h"
#include "app/model/suggestions.h"
#include "app/model/targets.h"
#include "app/support/workers.h"

namespace smscope {

/// What a run took before its picture could be painted.
struct RunCost {
    double runMs = 0;
    double indexMs = 0;
};

/// Makes a runner of its own for `way`, on any thread.
std::unique_ptr<Runner> makeRunner(const WayToRun& way, const Setup& setup);

/// Turns setups into pictures in the background, and holds the newest picture. The newest request wins, and a
/// run that fails leaves the last good picture.
class Runs : public QObject {
    Q_OBJECT

public:
    Runs(Workers& workers, Targets& targets);

    /// `timingRepeats` is RunOptions::timing_repeats.
    void start(const Setup& setup, const WayToRun& way, int timingRepeats);
    /// Shows what is known of an example's setting, in place of a simulation.
    void answer(const Setup& setup, const Suggestion& suggestion);
    /// Shows an opened trace in place of a run.
    void show(TimelinePtr picture);
    /// Drops the runs under way and starts none, so the picture is out of date.
    void stop();

    /// Null until the first run or file arrives.
    [[nodiscard]] const TimelinePtr& picture() const { return m_picture; }
    [[nodiscard]] bool pictureIsCurrent() const { return m_shownRequest == m_request; }
    [[nodiscard]] const RunCost& cost() const { return m_cost; }
    /// What new pictures are indexed by.
    [[nodiscard]] Metric metric() const { return m_metric; }
    void setMetric(Metric metric) { m_metric = metric; }

Q_SIGNALS:
    /// Comes before pictureChanged(), if real hardware made the picture: it is the setup's `original`.
    void measured(const smscope::Setup& setup);
    void pictureChanged();
    void failed(const smscope::Error& error);

private:
    using MakeTrace = std::function<Trace(const Progress&)>;

    Job runJob(const QString& title, const Setup& setup, RunMethod method, MakeTrace makeTrace);
    void present(TimelinePtr picture, std::uint64_t request);

    Targets& m_targets;
    Metric m_metric = Metric::warps;
    TimelinePtr m_picture;
    RunCost m_cost;
    std::uint64_t m_request = 0; ///< Counts them.
    std::uint64_t m_shownRequest = 0;
    Worker m_modelWorker; ///< Simulates and replays. A GPU's runs go to its machine's worker.
};

} // namespace smscope
