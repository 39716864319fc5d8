#pragma once

#include "app/model/session.h"
#include "app/ui/window/notice_bar.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace smscope {

/// The user's own .cu and .ptx files: sets up their launches, asks before running one that a file named,
/// and runs them again when they are saved.
class KernelFiles : public QObject {
    Q_OBJECT

public:
    KernelFiles(Session& session, GpuHosts& hosts, QWidget* window);

    /// Opening a kernel file by itself is the go-ahead to compile it.
    void open(const QString& path);
    /// As open(), for a launch of a kernel file that the user has partly set up.
    void setUp(Scenario scenario, size_t launch);
    void editCurrentLaunch();
    /// Calls `action` now if the user has agreed to run the scenario's kernel files, else once they do.
    void afterApproval(std::function<void()> action);

Q_SIGNALS:
    void started(const QString& path);
    void remoteTargetsAsked();
    void notice(const smscope::Notice& notice);

private:
    void showDialog(const Scenario& scenario, size_t launch, std::function<void(const Scenario&)> chosen);
    void openPending();
    void watchFiles(bool afresh);
    [[nodiscard]] std::optional<Target> compilingGpu() const;

    Session& m_session;
    GpuHosts& m_hosts;
    QWidget* m_window;
    /// A scenario and its launch, opened before there was a GPU to compile it for.
    std::optional<std::pair<Scenario, size_t>> m_pending;
    QFileSystemWatcher m_watcher;
    std::vector<Launch> m_watchedLaunches; ///< Only what decides their files.
    QTimer m_afterSave;
};

} // namespace smscope
