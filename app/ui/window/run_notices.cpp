#include "app/ui/window/run_notices.h"

#include "app/support/text.h"
#include "core/base/units.h"

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

QString outcomeOfTry(const Trace& before, const Trace& after) {
    const auto was = static_cast<double>(time_of(before).length());
    const auto now = static_cast<double>(time_of(after).length());
    const double change = now / std::max(was, 1.0) - 1;
    const std::string verdict = std::abs(change) < 0.005 ? "no change"
                                                         : format_percent(std::abs(change)) +
                                                               (change < 0 ? " less time" : " more time");
    const char* caveat = source_of(after) == Source::measured
                             ? ""
                             : ", if no block's own speed changes. Only a run on a GPU can tell";
    return toQt(fmt::format("From {} ({}) to {} ({}): {}{}.", format_ticks(was, before.unit),
                            to_string(source_of(before)), format_ticks(now, after.unit),
                            to_string(source_of(after)), verdict, caveat));
}

} // namespace

RunNotices::RunNotices(Session& session, NoticeBar& bar) : QObject(&bar), m_session(session), m_bar(bar) {
    connect(&session, &Session::acted, this, [this] {
        m_beforeTry.reset();
        if (!m_untilNextPicture) {
            m_bar.dismiss();
        }
    });
    connect(&session, &Session::refused, this, [this](const QString& message) { post({message}); });
    connect(&session, &Session::adjusted, this,
            [this](const QString& message) { post({message, Tone::plain}); });
    connect(&session, &Session::runFailed, this, &RunNotices::noteFailure);
    connect(&session, &Session::pictureChanged, this, &RunNotices::notePicture);
}

void RunNotices::post(const Notice& notice) {
    m_untilNextPicture = false;
    m_bar.post(notice);
}

/// So that a failure does not flicker during a drag.
void RunNotices::postUntilNextPicture(const Notice& notice) {
    m_untilNextPicture = true;
    m_bar.post(notice);
}

void RunNotices::tryChange(const std::vector<KnobChange>& change) {
    const TimelinePtr before = m_session.pictureIsCurrent() ? m_session.picture() : nullptr;
    m_session.apply(change);
    m_beforeTry = m_session.pictureIsCurrent() ? nullptr : before;
}

void RunNotices::noteFailure(const Error& error) {
    const QString message = QString::fromStdString(worded(error, Voice::plain));
    const ErrorKind kind = error.kind();
    Notice failure{message};
    if (m_session.picture()) {
        failure.text.insert(message.section('\n', 0, 0).size(), " The picture is the last one that worked.");
    }
    if (kind == ErrorKind::no_gpu) {
        failure.actionText = "Use the simulator";
        failure.action = [this] { m_session.setTarget({}); };
    } else if (error.remedy().action == Remedy::Action::install_agent && !m_session.target().via.isEmpty()) {
        failure.actionText = "Install the agent";
        failure.action = [this, via = m_session.target().via] { Q_EMIT agentInstallAsked(via); };
    } else if (kind == ErrorKind::link || kind == ErrorKind::timeout) {
        failure.actionText = "Try again";
        failure.action = [this] { m_session.runAgain(); };
    }
    postUntilNextPicture(failure);
}

void RunNotices::notePicture() {
    const Trace& trace = m_session.picture()->trace();
    if (m_session.pictureIsCurrent() && std::exchange(m_untilNextPicture, false)) {
        m_bar.dismiss();
    }
    if (const TimelinePtr before = m_session.pictureIsCurrent() ? std::exchange(m_beforeTry, {}) : nullptr) {
        post({outcomeOfTry(before->trace(), trace), Tone::plain, "Undo", [this] { m_session.undo(); }});
    }
    const auto wrong = std::ranges::find(trace.launches, ResultCheck::wrong, [](const LaunchTrace& launch) {
        return launch.measurements->result;
    });
    if (wrong != trace.launches.end()) {
        postUntilNextPicture(
            {toQt(wrong->name) +
                 " gave wrong results with these knobs, so its time says nothing about the right kernel.",
             m_session.setup().original ? Tone::warning : Tone::error});
    }
}

} // namespace smscope
