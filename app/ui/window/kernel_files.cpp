#include "app/ui/window/kernel_files.h"

#include "app/support/text.h"
#include "app/ui/dialogs/kernel_dialog.h"
#include "core/scenario/custom_knobs.h"
#include "core/scenario/kernel_sources.h"
#include "core/scenario/knobs.h"

#include <QFileInfo>
#include <QPointer>

#include <algorithm>

namespace smscope {
namespace {

/// One thread for each of n elements: the commonest launch, and a start for any other.
void suggestGrid(Scenario& scenario, size_t launch) {
    if (std::ranges::find(scenario.knobs, "n", &CustomKnob::name) == scenario.knobs.end()) {
        declare_knob(scenario, "n=1048576");
    }
    if (!scenario.launches[launch].grid && !scenario.launches[launch].expressions.contains("grid")) {
        set_knob(scenario, launch, "grid", "ceil(n / block)");
    }
}

} // namespace

KernelFiles::KernelFiles(Session& session, GpuHosts& hosts, QWidget* window)
    : m_session(session), m_hosts(hosts), m_window(window) {
    // Editors save in several steps, some by replacing the file, which ends its watch.
    m_afterSave.setSingleShot(true);
    m_afterSave.setInterval(150);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_afterSave, qOverload<>(&QTimer::start));
    connect(&m_afterSave, &QTimer::timeout, this, [this] {
        if (!m_watchedLaunches.empty()) {
            watchFiles(true);
            m_session.runAgain();
        }
    });
    connect(&session, &Session::setupChanged, this, [this] { watchFiles(false); });
    connect(&session, &Session::approvalNeeded, this,
            [this] { afterApproval([this] { m_session.runAgain(); }); });
    connect(&hosts, &GpuHosts::searched, this, &KernelFiles::openPending);
}

std::optional<Target> KernelFiles::compilingGpu() const {
    for (const Target& target : {m_session.target(), m_session.home(), Target{Target::Kind::gpu}}) {
        if (m_hosts.device(target)) {
            return target;
        }
    }
    return {};
}

void KernelFiles::open(const QString& path) {
    Scenario scenario = default_scenario();
    scenario.launches[0].name = QFileInfo(path).completeBaseName().toStdString();
    scenario.launches[0].workload = parse_workload(path.toStdString());
    setUp(std::move(scenario), 0);
}

void KernelFiles::setUp(Scenario scenario, size_t launch) {
    suggestGrid(scenario, launch);
    m_pending.emplace(std::move(scenario), launch);
    if (compilingGpu()) {
        openPending();
    } else {
        m_hosts.search(m_session.home().via);
    }
}

void KernelFiles::openPending() {
    if (!m_pending) {
        return;
    }
    const auto [pending, launch] = *m_pending;
    const QString path = toQt(kernel_file_of(pending.launches[launch]).path);
    const std::optional<Target> gpu = compilingGpu();
    if (!gpu) {
        Q_EMIT notice({QFileInfo(path).fileName() +
                           " needs a GPU to be compiled and run, and none was found. Add a remote one or, "
                           "for its occupancy alone, paste its ptxas -v output.",
                       Tone::warning, "Remote GPUs…", [this] { Q_EMIT remoteTargetsAsked(); }});
        return;
    }
    m_pending.reset();
    showDialog(pending, launch, [this, path, gpu](const Scenario& scenario) {
        m_session.setHome(*gpu);
        if (m_session.start(scenario, false, {path})) {
            Q_EMIT started(path);
        }
    });
}

void KernelFiles::editCurrentLaunch() {
    afterApproval([this] {
        showDialog(m_session.scenario(), m_session.currentLaunch(), [this](const Scenario& changed) {
            m_session.edit([&](Scenario& scenario) { scenario = changed; });
        });
    });
}

void KernelFiles::afterApproval(std::function<void()> action) {
    const QStringList files = m_session.unapprovedFiles();
    if (files.isEmpty()) {
        action();
        return;
    }
    const QString question = files.size() == 1
                                 ? "This would compile and run " + files.front() +
                                       ", which the opened file names. Go ahead only if you trust that code."
                                 : "This would compile and run these files, which the opened file names. Go "
                                   "ahead only if you trust them.\n" +
                                       files.join('\n');
    Q_EMIT notice({question, Tone::warning, "Compile and run", [this, files, action = std::move(action)] {
                       m_session.approve(files);
                       action();
                   }});
}

void KernelFiles::showDialog(const Scenario& scenario, size_t launch,
                             std::function<void(const Scenario&)> chosen) {
    const QPointer dialog = new KernelDialog(scenario, launch, m_window, std::move(chosen));
    connect(dialog, &KernelDialog::compileAsked, this, [this, dialog, launch](const Scenario& written) {
        const std::optional<Target> gpu = compilingGpu();
        if (!gpu) {
            dialog->setCompileError("There is no GPU to compile for. Pick one as the target.");
            return;
        }
        GpuHosts::Host& host = m_hosts.host(gpu->via);
        auto work = [&host, dialog, written, launch, index = gpu->gpu](const Progress& progress) {
            return [dialog, kernels = host.runner->kernels(written, launch, index, progress)] {
                if (dialog) {
                    dialog->setKernels(kernels);
                }
            };
        };
        host.worker.enqueue({"Compiling", std::move(work), [](const Job::Delivery& deliver) { deliver(); },
                             [dialog](const Error& error) {
                                 if (dialog) {
                                     dialog->setCompileError(error.what());
                                 }
                             }});
    });
    dialog->open();
    dialog->compile();
}

void KernelFiles::watchFiles(bool afresh) {
    std::vector<Launch> launches;
    if (m_session.target().isGpu() && !m_session.setup().original && m_session.unapprovedFiles().isEmpty()) {
        for (const Launch& launch : m_session.scenario().launches) {
            if (is_kernel_file(launch)) {
                launches.push_back(
                    {.workload = launch.workload, .args = launch.args, .include_dirs = launch.include_dirs});
            }
        }
    }
    // Finding the includes reads files, which a knob's turn must not wait for.
    if (!afresh && launches == m_watchedLaunches) {
        return;
    }
    m_watchedLaunches = std::move(launches);
    if (const QStringList before = m_watcher.files(); !before.isEmpty()) {
        m_watcher.removePaths(before);
    }
    try {
        for (const std::filesystem::path& file : files_needed_by({.launches = m_watchedLaunches})) {
            m_watcher.addPath(fromPath(file));
        }
    } catch (const Error&) {
        // The run reports the file that is missing, and the next one looks for it again.
        m_watchedLaunches.clear();
    }
}

} // namespace smscope
