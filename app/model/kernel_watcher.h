#pragma once

#include "app/model/session.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace smscope {

/// Runs the session again when one of its kernel files, or a file that one includes, is saved.
class KernelWatcher : public QObject {
public:
    explicit KernelWatcher(Session& session);

private:
    void followSession();
    void watchFiles();

    Session& m_session;
    std::vector<Launch> m_launches; ///< Only what decides their files.
    QFileSystemWatcher m_watcher;
    QTimer m_afterSave;
};

} // namespace smscope
