#pragma once

#include "core/run/runner.h"
#include "core/timeline/timeline.h"

#include <deque>

namespace smscope {

/// Everything that the knobs say at one moment. Cheap to copy.
struct Setup {
    /// Has no launches for a file that does not tell their shapes.
    std::shared_ptr<const Scenario> scenario = std::make_shared<const Scenario>();
    Device device; ///< For the simulator and for replays; a GPU is what it is.
    size_t launch = 0;
    /// The trace that this setup was read from, which is shown in place of a run.
    TimelinePtr original;
};

/// The trace's own launches and device as a setup. `whyNot` says why it has no launches.
Setup setupOf(TimelinePtr timeline, std::string& whyNot);
/// `setup` with another scenario, and with the device that this names if that changed.
Setup withScenario(const Setup& setup, Scenario scenario);
/// `setup` on a device that need not be in the catalogue.
Setup withDevice(const Setup& setup, const Device& device);

/// Brings the knobs that were set for `before` within the limits of `after`, and says what it changed.
std::vector<std::string> fitKnobsTo(Scenario& scenario, const Device& before, const Device& after);

/// Appends a copy of the launch, under a new name and in a new stream.
void addCopyOfLaunch(Scenario& scenario, size_t launch);

/// The setups that undo and redo move between. Never empty.
class History {
public:
    [[nodiscard]] const Setup& current() const { return m_setups[m_index]; }
    [[nodiscard]] bool canUndo() const { return m_index > 0; }
    [[nodiscard]] bool canRedo() const { return m_index + 1 < m_setups.size(); }

    void restart(Setup setup);
    /// With `amend` it replaces the last step, so that one drag is undone at once.
    void push(Setup setup, bool amend = false);
    void chooseLaunch(size_t launch) { m_setups[m_index].launch = launch; }
    void undo() { --m_index; }
    void redo() { ++m_index; }

private:
    std::deque<Setup> m_setups{1};
    size_t m_index = 0;
};

} // namespace smscope
