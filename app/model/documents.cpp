#include "app/model/documents.h"

#include "app/model/built_ins.h"
#include "app/support/text.h"
#include "app/support/workers.h"
#include "app/ui/dialogs/small_dialogs.h"
#include "core/base/file.h"
#include "core/device/catalogue.h"
#include "core/scenario/knobs.h"
#include "core/scenario/scenario_file.h"
#include "core/trace/trace_file.h"

#include <QDir>
#include <QFileInfo>
#include <QStandardPaths>

#include <algorithm>

namespace smscope {
namespace {

QString titleOfFiles(const QStringList& paths) {
    const QString first = QFileInfo(paths.front()).fileName();
    return paths.size() > 1 ? QString("%1 and %2 more").arg(first).arg(paths.size() - 1) : first;
}

QString reopenablePath(const QStringList& paths) {
    return paths.size() > 1 || isBuiltIn(paths.front()) ? QString()
                                                        : QFileInfo(paths.front()).absoluteFilePath();
}

Trace readTraceFiles(const QStringList& paths, const OpenOptions& options, const Progress& progress) {
    if (isBuiltIn(paths.front())) {
        return decode_trace(readBuiltIn(paths.front()), paths.front().toStdString());
    }
    std::vector<std::filesystem::path> files;
    std::ranges::transform(paths, std::back_inserter(files), toPath);
    return open_trace(files, options, progress);
}

} // namespace

Documents::Documents(Session& session, GpuHosts& hosts, Workers& workers, QWidget* window)
    : m_session(session), m_hosts(hosts), m_window(window) {
    workers.watch(m_reader);
    workers.watch(m_writer);
}

Documents::~Documents() {
    m_reader.cancelAll();
    m_writer.finishQueued();
}

void Documents::open(const QStringList& paths, const OpenOptions& options) {
    if (paths.isEmpty()) {
        return;
    }
    m_reader.supersede({"Opening " + titleOfFiles(paths),
                        [=, this, metric = m_session.metric()](const Progress& progress) {
                            return read(paths, options, metric, progress);
                        },
                        [](const Job::Delivery& deliver) { deliver(); },
                        [=, this](const Error& error) { reportOpenFailure(error, paths, options); }});
}

Job::Delivery Documents::read(const QStringList& paths, const OpenOptions& options, Metric metric,
                              const Progress& progress) {
    const QString& path = paths.front();
    if (paths.size() > 1) {
        return readTrace(paths, options, metric, progress);
    }
    if (as_kernel_file(path.toStdString())) {
        // Read now, so that a file that is not there is reported as such.
        read_file(toPath(path));
        return [this, paths] {
            Q_EMIT nothingOpened();
            Q_EMIT kernelFileOpened(reopenablePath(paths));
        };
    }
    const bool builtIn = isBuiltIn(path);
    const FileKind builtInKind = path.endsWith(".json") ? FileKind::scenario : FileKind::trace;
    switch (builtIn ? builtInKind : kind_of_file(toPath(path))) {
    case FileKind::scenario:
        return [this, paths, builtIn,
                scenario = builtIn ? parse_scenario(readBuiltIn(path), path.toStdString())
                                   : load_scenario(toPath(path))] {
            // An example's explanation quotes its own device's figures.
            if (m_session.start(scenario, builtIn || names_its_device(scenario))) {
                m_paths.clear();
                Q_EMIT opened(scenario.title.empty() ? titleOfFiles(paths) : toQt(scenario.title),
                              reopenablePath(paths));
            }
        };
    case FileKind::compiler_output:
        return [this, log = toQt(read_text_file(toPath(path)))] {
            Q_EMIT nothingOpened();
            fillKnobsFrom(log);
        };
    default:
        return readTrace(paths, options, metric, progress);
    }
}

Job::Delivery Documents::readTrace(const QStringList& paths, const OpenOptions& options, Metric metric,
                                   const Progress& progress) {
    std::string whyNoKnobs;
    const Setup setup =
        setupOf(make_timeline(readTraceFiles(paths, options, progress), metric, progress), whyNoKnobs);
    return [=, this] {
        const Trace& trace = setup.original->trace();
        const bool builtIn = isBuiltIn(paths.front());
        m_paths = builtIn ? QStringList() : paths;
        m_options = options;
        m_session.show(setup, toQt(whyNoKnobs));
        Q_EMIT opened(builtIn && !trace.title.empty() ? toQt(trace.title) : titleOfFiles(paths),
                      reopenablePath(paths));
        if (!std::ranges::all_of(trace.devices, &Architecture::known, &Device::arch)) {
            Q_EMIT notice({"This file does not say which GPU it comes from, so its occupancy is unknown.",
                           Tone::plain, "Give the device…", [this] { complete(); }});
        }
    };
}

void Documents::reportOpenFailure(const Error& error, const QStringList& paths, const OpenOptions& options) {
    Q_EMIT nothingOpened();
    Notice failure{QString::fromStdString(worded(error, Voice::plain))};
    const Remedy::Action remedy = error.remedy().action;
    if (remedy == Remedy::Action::give_time_unit || remedy == Remedy::Action::check_device ||
        options.device || options.scenario || !options.knobs.empty()) {
        failure.actionText = "Give it here…";
        failure.action = [=, this] { askToComplete(paths, options); };
    } else if (paths.size() == 2 && error.kind() != ErrorKind::io) {
        failure.actionText = "Compare the two";
        failure.action = [=, this] { compare(paths[0], paths[1]); };
    }
    Q_EMIT notice(failure);
}

void Documents::compare(const QString& baseline, const QString& current) {
    auto work = [=, this, metric = m_session.metric()](const Progress& progress) {
        TimelinePtr first = make_timeline(readTraceFiles({baseline}, {}, progress), metric, progress);
        return [this, first = std::move(first), showSecond = readTrace({current}, {}, metric, progress)] {
            showSecond();
            Q_EMIT baselineOpened(first);
        };
    };
    m_reader.supersede({"Opening " + titleOfFiles({baseline, current}), std::move(work),
                        [](const Job::Delivery& deliver) { deliver(); },
                        [this](const Error& error) { Q_EMIT notice({error.what()}); }});
}

void Documents::showRecording(const std::shared_ptr<Trace>& trace) {
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation));
    auto work = [this, trace, folder, metric = m_session.metric()](const Progress& progress) {
        std::string whyNoKnobs;
        const Setup setup = setupOf(make_timeline(std::move(*trace), metric, progress), whyNoKnobs);
        return [=, this] {
            m_paths.clear();
            m_session.show(setup, toQt(whyNoKnobs));
            Q_EMIT opened(toQt(setup.original->trace().title), {});
            folder.mkpath(".");
            saveTrace(folder.filePath("last-recording.smtrace"));
        };
    };
    // Queued, so that opening something else meanwhile cannot drop it.
    m_reader.enqueue({"Opening the recording", std::move(work),
                      [](const Job::Delivery& deliver) { deliver(); },
                      [this](const Error& error) { Q_EMIT notice({error.what()}); }});
}

void Documents::complete() {
    if (canComplete()) {
        askToComplete(m_paths, m_options);
    }
}

void Documents::askToComplete(const QStringList& paths, const OpenOptions& options) {
    askForOpenOptions(options, m_window, [this, paths](const OpenOptions& given) { open(paths, given); });
}

void Documents::fillKnobsFrom(const QString& log) {
    askForCompiledKernel(log, m_window, [this](const CompiledKernel& kernel) { useCompiledKernel(kernel); });
}

void Documents::useCompiledKernel(const CompiledKernel& kernel) {
    const Architecture* arch = find_architecture(kernel.arch);
    if (arch == nullptr && !kernel.arch.empty()) {
        fail(ErrorKind::bad_input, "The architecture {} is not in the catalogue.", kernel.arch);
    }
    if (!m_session.hasKnobs() || m_session.target().kind == Target::Kind::whatIf) {
        m_session.start(default_scenario(), false);
        m_paths.clear();
        Q_EMIT opened({}, {});
    }
    const Architecture present = m_session.device().arch;
    const bool otherDevice = arch != nullptr ? arch->name != present.name : kernel.vendor != present.vendor;
    if (otherDevice) {
        const std::string usual = kernel.vendor == Vendor::amd ? "mi300x" : default_device;
        m_session.setDevice(arch != nullptr ? arch->name : usual);
    }
    const size_t launch = m_session.currentLaunch();
    const auto fill = [&](Scenario& scenario) {
        // Only spin holds exactly the resources that it is given.
        set_knob(scenario, launch, "workload", to_string(Spin{}));
        scenario.launches[launch].name = kernel.name;
        for (const auto& [key, value] : knob_values(kernel)) {
            set_knob(scenario, launch, key, value);
        }
    };
    m_session.edit(fill, otherDevice);
    Q_EMIT notice({toQt(describe(kernel)) + ". A compiler does not know the block size, the grid or dynamic "
                                            "shared memory: set those yourself.",
                   Tone::plain});
}

Job Documents::saveJob(const QString& path, std::function<void(const Progress&)> write) {
    auto work = [this, path, write = std::move(write)](const Progress& progress) {
        write(progress);
        return [this, path] { Q_EMIT saved(path); };
    };
    return {"Saving " + titleOfFiles({path}), std::move(work),
            [](const Job::Delivery& deliver) { deliver(); },
            [this](const Error& error) { Q_EMIT notice({error.what()}); }};
}

void Documents::saveTrace(const QString& path) {
    m_writer.enqueue(saveJob(path, [path, picture = m_session.picture()](const Progress& progress) {
        save_trace(picture->trace(), toPath(path), progress);
    }));
}

void Documents::saveScenario(const QString& path) {
    m_writer.enqueue(saveJob(path, [path, scenario = m_session.setup().scenario](const Progress&) {
        save_scenario(*scenario, toPath(path));
    }));
}

void Documents::saveGpuAsDevice(const QString& path) {
    GpuHosts::Host& host = m_hosts.host(m_session.target().via);
    auto work = [this, &host, path, gpu = m_session.target().gpu](const Progress& progress) {
        save_device(host.runner->measure_device(gpu, progress), toPath(path));
        return [this, path] { Q_EMIT deviceSaved(path); };
    };
    host.worker.enqueue({"Measuring the GPU", std::move(work),
                         [](const Job::Delivery& deliver) { deliver(); },
                         [this](const Error& error) { Q_EMIT notice({error.what()}); }});
}

} // namespace smscope
