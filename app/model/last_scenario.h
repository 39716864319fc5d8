#pragma once

#include "app/model/notices.h"
#include "app/model/preferences.h"
#include "app/model/session.h"

#include <QTimer>

namespace smscope {

/// Keeps the scenario that the user last edited in a file beside the settings, so that neither quitting nor
/// opening something else loses it. The scenario that a new one displaces, this window's or another's, moves
/// to a folder of earlier ones and joins the recent files. It does nothing in a window that remembers
/// nothing.
class LastScenario : public QObject {
public:
    LastScenario(Session& session, Preferences& preferences, Notices& notices);
    /// Writes an edit that still waits.
    ~LastScenario() override;

    /// Takes the session's scenario for the user's own work.
    void keep();
    /// Says that the session's subject began as scenario(), so that undoing back to there is kept too.
    void noteReopened();
    [[nodiscard]] bool exists() const;
    /// Throws Error if there is none, or its file cannot be read.
    [[nodiscard]] Scenario scenario() const;

private:
    void write();
    void remindOnceLeft();

    Session& m_session;
    Preferences& m_preferences;
    Notices& m_notices;
    std::shared_ptr<const Scenario> m_kept; ///< Null until this window has an edit of its own.
    /// The last that was written or read of the kept subject, which a newer edit may replace outright.
    std::shared_ptr<const Scenario> m_replaceable;
    std::optional<int> m_keptSubject;
    std::optional<int> m_reopenedSubject;
    QTimer m_afterEdit;
    Worker m_writer;
};

} // namespace smscope
