#include "app/model/session.h"

#include "app/support/text.h"
#include "app/support/workers.h"
#include "core/base/text.h"
#include "core/device/catalogue.h"
#include "core/run/model_runners.h"
#include "core/scenario/knobs.h"

#include <QElapsedTimer>

#include <algorithm>

namespace smscope {
namespace {

// How long a run may go on once a newer one waits. Stopping a GPU run can cost the agent its context.
constexpr std::chrono::milliseconds simulatorGrace(300);
constexpr std::chrono::milliseconds gpuGrace(3000);

bool sameKindOfGpu(const Device& a, const Device& b) {
    return a.arch.name == b.arch.name && a.sm_count == b.sm_count;
}

} // namespace

Session::Session(Workers& workers, GpuHosts& hosts) : m_hosts(hosts) {
    workers.watch(m_simulator);
    connect(&hosts, &GpuHosts::searched, this, &Session::noteSearch);
}

Device Session::device() const {
    return setup().original ? setup().device : m_hosts.device(m_target).value_or(setup().device);
}

bool Session::start(Scenario scenario, bool needsItsDevice, const QStringList& approved) {
    try {
        Device named = device_of(scenario);
        m_needsItsDevice = needsItsDevice;
        m_measured.reset();
        beginSubject({std::make_shared<const Scenario>(std::move(scenario)), std::move(named)}, approved);
        return true;
    } catch (const Error& error) {
        Q_EMIT refused(error.what());
        return false;
    }
}

void Session::show(Setup opened, const QString& whyNoKnobs) {
    const bool simulated = opened.original->source() == Source::simulated;
    m_whyNoKnobs = whyNoKnobs;
    m_needsItsDevice = simulated;
    m_measured = simulated || opened.scenario->launches.empty() ? std::nullopt : std::optional(opened);
    beginSubject(std::move(opened), {});
}

void Session::beginSubject(Setup setup, const QStringList& approved) {
    dropRuns();
    m_approved.clear();
    approve(approved);
    m_history.restart(std::move(setup));
    ++m_subject;
    m_newSubject = true;
    m_targetChosen = false;
    m_target = fittingTarget();
    act();
}

Target Session::fittingTarget() const {
    const std::optional<Device> gpu = m_hosts.device(m_home);
    const bool gpuFits =
        m_home.isGpu() && (!m_needsItsDevice || (gpu && sameKindOfGpu(*gpu, setup().device)));
    if (setup().original && m_measured) {
        // The simulator knows how long a spin block lasts; any other kernel's must come from the file.
        const bool spinOnly = is_all_spin(scenario());
        if (!setup().original->trace().scenario || (!gpuFits && !spinOnly)) {
            return {Target::Kind::whatIf};
        }
    }
    return gpuFits ? m_home : Target{};
}

void Session::noteSearch(const QString& via) {
    if (via.isEmpty() && !m_homeChosen && !m_hosts.gpus(via).empty()) {
        m_home = {Target::Kind::gpu};
    }
    if (via == m_home.via && hasKnobs()) {
        const bool replaying = m_target.kind == Target::Kind::whatIf && !setup().original;
        if (const Target fitting = fittingTarget(); !m_targetChosen && !replaying && fitting != m_target) {
            m_target = fitting;
            if (!setup().original) {
                dropRuns();
                run();
                return;
            }
        }
    }
    Q_EMIT setupChanged();
}

void Session::setTarget(const Target& target) {
    const std::optional<Device> gpu = m_hosts.device(m_target);
    if (target.kind == Target::Kind::whatIf && !m_measured) {
        Q_EMIT refused("\"What if\" replays measured block times: measure something, or open a recording.");
        return;
    }
    dropRuns();
    m_target = target;
    m_targetChosen = true;
    if (target.kind == Target::Kind::whatIf) {
        m_history.restart(*m_measured);
        act();
        return;
    }
    setHome(target);
    if (target.isGpu()) {
        m_hosts.search(target.via);
    } else if (gpu && gpu->arch.known() && !m_needsItsDevice && !setup().original) {
        // Going from a GPU to the simulator asks what the model says of that GPU.
        m_history.push(withDevice(setup(), *gpu), true);
    }
    runAgain();
}

void Session::setHome(const Target& target) {
    m_home = target;
    m_homeChosen = true;
}

void Session::setDevice(const std::string& name) {
    try {
        const Device before = device();
        const Device named = find_device(name);
        if (!hasKnobs()) {
            fail(ErrorKind::bad_input, "{}", m_whyNoKnobs.toStdString());
        }
        if (m_target.isGpu()) {
            dropRuns();
            m_target = {};
        }
        m_needsItsDevice = true;
        m_targetChosen = true;
        Scenario fitted = scenario();
        const std::vector<std::string> changes = fitKnobsTo(fitted, before, named);
        commit(withDevice(withScenario(setup(), std::move(fitted)), named));
        if (!changes.empty()) {
            Q_EMIT adjusted(toQt(fmt::format("For {}: {}.", named.name, join(changes, "; "))));
        }
    } catch (const Error& error) {
        Q_EMIT refused(error.what());
    }
}

void Session::chooseLaunch(size_t launch) {
    if (launch != currentLaunch()) {
        m_history.chooseLaunch(hasKnobs() ? std::min(launch, scenario().launches.size() - 1) : launch);
        Q_EMIT setupChanged();
    }
}

void Session::edit(const std::function<void(Scenario&)>& change, bool continuesDrag) {
    if (!hasKnobs()) {
        Q_EMIT refused(m_whyNoKnobs);
        return;
    }
    try {
        Scenario changed = scenario();
        change(changed);
        if (changed != scenario()) {
            commit(withScenario(setup(), std::move(changed)), continuesDrag);
        }
    } catch (const Error& error) {
        Q_EMIT refused(error.what());
    }
}

void Session::turnKnob(const QString& key, const QString& text, bool continuesDrag) {
    const auto turn = [&](Scenario& changed) {
        Launch& launch = changed.launches[currentLaunch()];
        const bool namedAfterWorkload = launch.name == to_string(launch.workload);
        set_knob(changed, currentLaunch(), key.toStdString(), text.toStdString());
        if (namedAfterWorkload) {
            launch.name = to_string(launch.workload);
        }
    };
    edit(turn, continuesDrag);
}

void Session::apply(const std::vector<KnobChange>& changes) {
    edit([&](Scenario& changed) {
        for (const KnobChange& change : changes) {
            if (change.launch >= changed.launches.size()) {
                fail(ErrorKind::bad_input, "That change is for a launch that has been removed.");
            }
            set_knob(changed, change.launch, change.key, change.value);
        }
    });
    if (!changes.empty()) {
        chooseLaunch(changes.front().launch);
    }
}

void Session::commit(Setup setup, bool amend) {
    m_history.push(std::move(setup), amend);
    act();
}

void Session::undo() {
    if (canUndo()) {
        m_history.undo();
        act();
    }
}

void Session::redo() {
    if (canRedo()) {
        m_history.redo();
        act();
    }
}

void Session::runAgain(int timingRepeats) {
    if (!hasKnobs()) {
        return;
    }
    if (setup().original && m_target.kind != Target::Kind::whatIf) {
        m_history.push({setup().scenario, setup().device, setup().launch});
    }
    act(timingRepeats);
}

void Session::act(int timingRepeats) {
    Q_EMIT acted();
    run(timingRepeats);
}

QStringList Session::unapprovedFiles() const {
    QStringList files;
    for (const std::string& file : code_to_approve(scenario())) {
        if (!m_approved.contains(file)) {
            files << toQt(file);
        }
    }
    return files;
}

void Session::approve(const QStringList& files) {
    for (const QString& file : files) {
        m_approved.insert(file.toStdString());
    }
}

void Session::run(int timingRepeats) {
    const std::uint64_t request = ++m_request;
    const Setup& asked = setup();
    if (asked.original) {
        dropRuns();
        present(asked.original, request);
        Q_EMIT setupChanged();
        return;
    }
    const auto job = [&](const QString& title, std::function<Trace(const Progress&)> makeTrace) {
        auto work = [this, makeTrace = std::move(makeTrace), metric = m_metric, request, asked,
                     onGpu = m_target.isGpu()](const Progress& progress) {
            QElapsedTimer clock;
            clock.start();
            Trace trace = makeTrace(progress);
            const double runMs = static_cast<double>(clock.nsecsElapsed()) / 1e6;
            const TimelinePtr picture = make_timeline(std::move(trace), metric, progress);
            const Cost cost{runMs, static_cast<double>(clock.nsecsElapsed()) / 1e6 - runMs};
            return [=, this] {
                m_cost = cost;
                if (onGpu && picture->source() == Source::measured) {
                    m_measured = Setup{asked.scenario, picture->trace().devices.at(0), asked.launch, picture};
                }
                present(picture, request);
            };
        };
        return Job{title, std::move(work), [](const Job::Delivery& deliver) { deliver(); },
                   [this](const Error& error) { Q_EMIT runFailed(error); }};
    };
    if (!m_target.isGpu()) {
        m_simulator.supersede(job(m_target.kind == Target::Kind::whatIf ? "Replaying" : "Simulating",
                                  [asked, makeRunner = runnerMaker()](const Progress& progress) {
                                      return makeRunner()->run(*asked.scenario, {}, progress);
                                  }),
                              simulatorGrace);
    } else if (const QStringList files = unapprovedFiles(); !files.isEmpty()) {
        dropRuns();
        Q_EMIT approvalNeeded(files);
    } else {
        GpuHosts::Host& host = m_hosts.host(m_target.via);
        const RunOptions options{.gpu = m_target.gpu, .timing_repeats = timingRepeats};
        host.worker.supersede(job("Running on the GPU",
                                  [&host, asked, options](const Progress& progress) {
                                      return host.runner->run(*asked.scenario, options, progress);
                                  }),
                              gpuGrace);
    }
    // The panels catch up while the run is under way.
    Q_EMIT setupChanged();
}

std::function<std::unique_ptr<Runner>()> Session::runnerMaker() const {
    if (m_target.isGpu()) {
        return [via = m_target.via.toStdString()] { return std::make_unique<GpuRunner>(via); };
    }
    return [asked = setup(), measured = m_target.kind == Target::Kind::whatIf
                                            ? m_measured->original
                                            : nullptr]() -> std::unique_ptr<Runner> {
        const PinnedDevice device(*asked.scenario, asked.device);
        if (measured) {
            return std::make_unique<ReplayRunner>(std::shared_ptr<const Trace>(measured, &measured->trace()),
                                                  device);
        }
        return std::make_unique<SimulatorRunner>(device);
    };
}

void Session::dropRuns() {
    m_simulator.dropSuperseding();
    m_hosts.dropRuns();
}

void Session::present(TimelinePtr picture, std::uint64_t request) {
    m_picture = std::move(picture);
    m_shownRequest = request;
    Q_EMIT pictureChanged(!std::exchange(m_newSubject, false));
}

} // namespace smscope
