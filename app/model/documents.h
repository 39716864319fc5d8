#pragma once

#include "app/model/session.h"
#include "app/support/workers.h"
#include "app/ui/window/notice_bar.h"
#include "core/formats/compiler_output.h"
#include "core/formats/open.h"

namespace smscope {

/// Opens and saves the window's files in the background.
class Documents : public QObject {
    Q_OBJECT

public:
    /// Dialogs open over `window`.
    Documents(Session& session, GpuHosts& hosts, Workers& workers, QWidget* window);
    /// Waits for the saves that are under way.
    ~Documents() override;

    /// Takes a trace of any kind, a scenario, a kernel file or compiler output. Several files are one trace.
    void open(const QStringList& paths, const OpenOptions& options = {});
    /// Opens `current`, and offers `baseline` through baselineOpened().
    void compare(const QString& baseline, const QString& current);
    /// Shows a trace that is in no file, and keeps it in one that the next recording replaces.
    void showRecording(const std::shared_ptr<Trace>& trace);
    /// Asks for what the last trace file leaves out, and reads it again.
    void complete();
    [[nodiscard]] bool canComplete() const { return !m_paths.isEmpty(); }
    /// Lets the user pick a kernel out of a build log, and puts its resources on the knobs.
    void fillKnobsFrom(const QString& log);

    void saveTrace(const QString& path);
    void saveScenario(const QString& path);
    /// Measures the target GPU's clock and topology, and saves it as a device file.
    void saveGpuAsDevice(const QString& path);

Q_SIGNALS:
    /// `path` is empty unless it could be opened again by itself.
    void opened(const QString& title, const QString& path);
    /// A request ended without giving the session a trace or a scenario.
    void nothingOpened();
    void baselineOpened(smscope::TimelinePtr baseline);
    void kernelFileOpened(const QString& path);
    void saved(const QString& path);
    void deviceSaved(const QString& path);
    void notice(const smscope::Notice& notice);

private:
    Job::Delivery read(const QStringList& paths, const OpenOptions& options, Metric metric,
                       const Progress& progress);
    Job::Delivery readTrace(const QStringList& paths, const OpenOptions& options, Metric metric,
                            const Progress& progress);
    void reportOpenFailure(const Error& error, const QStringList& paths, const OpenOptions& options);
    void askToComplete(const QStringList& paths, const OpenOptions& options);
    void useCompiledKernel(const CompiledKernel& kernel);
    Job saveJob(const QString& path, std::function<void(const Progress&)> write);

    Session& m_session;
    GpuHosts& m_hosts;
    QWidget* m_window;
    QStringList m_paths;
    OpenOptions m_options;
    Worker m_reader;
    Worker m_writer;
};

} // namespace smscope
