#pragma once

#include "app/model/session.h"
#include "app/ui/window/notice_bar.h"

namespace smscope {

/// Tells the user, above the picture, what came of each change, and takes the message away in time.
class RunNotices : public QObject {
    Q_OBJECT

public:
    RunNotices(Session& session, NoticeBar& bar);

    /// The notice stays until the user next changes something.
    void post(const Notice& notice);
    /// Applies a finding's change, and says what it gained once the picture is there.
    void tryChange(const std::vector<KnobChange>& change);

Q_SIGNALS:
    void agentInstallAsked(const QString& via);

private:
    void postUntilNextPicture(const Notice& notice);
    void noteFailure(const Error& error);
    void notePicture();

    Session& m_session;
    NoticeBar& m_bar;
    bool m_untilNextPicture = false;
    TimelinePtr m_beforeTry;
};

} // namespace smscope
