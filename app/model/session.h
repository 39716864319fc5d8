#pragma once

#include "app/model/gpu_hosts.h"
#include "app/model/setup.h"
#include "app/support/workers.h"
#include "core/analysis/findings.h"

#include <set>

namespace smscope {

/// The knobs' state, where it runs, and the picture that came of it. Each change starts a run in the
/// background; the newest wins, and a run that fails leaves the last good picture.
class Session : public QObject {
    Q_OBJECT

public:
    /// What the last run's picture took, before painting.
    struct Cost {
        double runMs = 0;
        double indexMs = 0;
    };

    Session(Workers& workers, GpuHosts& hosts);

    [[nodiscard]] const Setup& setup() const { return m_history.current(); }
    [[nodiscard]] const Scenario& scenario() const { return *setup().scenario; }
    [[nodiscard]] size_t currentLaunch() const { return setup().launch; }
    /// Counts the scenarios and files that were opened.
    [[nodiscard]] int subject() const { return m_subject; }
    [[nodiscard]] bool hasKnobs() const { return !scenario().launches.empty(); }
    [[nodiscard]] const QString& whyNoKnobs() const { return m_whyNoKnobs; }
    /// The device that the knobs' ranges and words come from.
    [[nodiscard]] Device device() const;
    [[nodiscard]] const Target& target() const { return m_target; }
    /// The GPU that new work goes to; the simulator if none was found or chosen.
    [[nodiscard]] const Target& home() const { return m_home; }
    /// Null until the first run or file arrives.
    [[nodiscard]] const TimelinePtr& picture() const { return m_picture; }
    /// False while the knobs say something that the picture does not show.
    [[nodiscard]] bool pictureIsCurrent() const { return m_shownRequest == m_request; }
    [[nodiscard]] const Cost& cost() const { return m_cost; }
    /// Whether there is a measurement for "what if" to replay.
    [[nodiscard]] bool canReplay() const { return m_measured.has_value(); }
    /// Makes, on any thread, a runner of its own for the present target.
    [[nodiscard]] std::function<std::unique_ptr<Runner>()> runnerMaker() const;
    [[nodiscard]] bool canUndo() const { return m_history.canUndo(); }
    [[nodiscard]] bool canRedo() const { return m_history.canRedo(); }

    /// With `needsItsDevice`, a GPU of another kind is passed over for the simulator.
    /// False if it was refused.
    bool start(Scenario scenario, bool needsItsDevice, const QStringList& approved = {});
    /// Shows an opened trace, and runs nothing.
    void show(Setup opened, const QString& whyNoKnobs);
    void setTarget(const Target& target);
    /// Takes effect with the next scenario or file.
    void setHome(const Target& target);
    /// A name that find_device() takes. A GPU target gives way to the simulator.
    void setDevice(const std::string& name);
    void chooseLaunch(size_t launch);
    void setMetric(Metric metric) { m_metric = metric; }
    [[nodiscard]] Metric metric() const { return m_metric; }

    /// Applies `change` to a copy of the scenario, and runs it. If `change` throws Error, nothing changes.
    void edit(const std::function<void(Scenario&)>& change, bool continuesDrag = false);
    void turnKnob(const QString& key, const QString& text, bool continuesDrag = false);
    void apply(const std::vector<KnobChange>& changes);
    void undo();
    void redo();
    /// `timingRepeats` is RunOptions::timing_repeats.
    void runAgain(int timingRepeats = 0);

    /// Kernel files that the scenario names, and that the user has not agreed to compile and run.
    [[nodiscard]] QStringList unapprovedFiles() const;
    void approve(const QStringList& files);

Q_SIGNALS:
    /// The user changed something, as opposed to a result arriving or a GPU being found.
    void acted();
    /// The scenario, device, target or current launch.
    void setupChanged();
    /// `sameSubject` after a knob change, as opposed to a new file or scenario.
    void pictureChanged(bool sameSubject);
    /// An edit was refused; nothing changed.
    void refused(const QString& message);
    /// Other knobs had to follow the user's change.
    void adjusted(const QString& message);
    void runFailed(const smscope::Error& error);
    void approvalNeeded(const QStringList& files);

private:
    void beginSubject(Setup setup, const QStringList& approved);
    void commit(Setup setup, bool amend = false);
    void act(int timingRepeats = 0);
    void run(int timingRepeats = 0);
    void dropRuns();
    void present(TimelinePtr picture, std::uint64_t request);
    void noteSearch(const QString& via);
    [[nodiscard]] Target fittingTarget() const;

    GpuHosts& m_hosts;
    History m_history;
    QString m_whyNoKnobs;
    Target m_target;
    Target m_home;               ///< The GPU or simulator to use where the scenario allows.
    bool m_homeChosen = false;   ///< By the user, so that finding a GPU does not change it.
    bool m_targetChosen = false; ///< Likewise, for this scenario.
    bool m_needsItsDevice = false;
    std::set<std::string> m_approved;
    std::optional<Setup> m_measured; ///< The newest measurement, as `original`.
    Metric m_metric = Metric::warps;

    TimelinePtr m_picture;
    Cost m_cost;
    int m_subject = 0;
    bool m_newSubject = true;
    std::uint64_t m_request = 0;
    std::uint64_t m_shownRequest = 0;
    Worker m_simulator;
};

} // namespace smscope
