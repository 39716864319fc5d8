#include "app/model/last_scenario.h"

#include "app/support/text.h"
#include "core/base/file.h"
#include "core/scenario/scenario_file.h"

#include <QDir>

namespace smscope {
namespace {

/// A what-if on a long recording would take seconds to write at every edit, and to read at the next start.
constexpr size_t mostLaunchesKept = 2000;

std::filesystem::path lastScenarioPath() {
    return config_directory() / "last-scenario.json";
}

} // namespace

LastScenario::LastScenario(Session& session, Preferences& preferences, Notices& notices)
    : m_session(session), m_preferences(preferences), m_notices(notices) {
    // Written soon after an edit and not only on quitting, so that a crash or a logout loses little.
    m_afterEdit.setSingleShot(true);
    m_afterEdit.setInterval(1000);
    connect(&m_afterEdit, &QTimer::timeout, this, &LastScenario::write);
    connect(&session, &Session::edited, this, &LastScenario::keep);
    connect(&session, &Session::editsUndone, this, [this] {
        // Any other subject began as a file or an example, which is nobody's work.
        if (m_reopenedSubject == m_session.subject()) {
            keep();
        }
    });
    connect(&session, &Session::setupChanged, this, &LastScenario::remindOnceLeft);
}

LastScenario::~LastScenario() {
    if (m_afterEdit.isActive()) {
        write();
    }
    m_writer.finishQueued();
}

void LastScenario::keep() {
    if (!m_preferences.remembers() || m_session.scenario().launches.size() > mostLaunchesKept) {
        return;
    }
    m_kept = m_session.setup().scenario;
    m_keptSubject = m_session.subject();
    m_afterEdit.start();
    if (!m_preferences.settings().resume) {
        m_preferences.change([](WindowSettings& settings) { settings.resume = true; });
    }
}

void LastScenario::noteReopened() {
    m_reopenedSubject = m_session.subject();
}

bool LastScenario::exists() const {
    return m_preferences.remembers() && (m_kept || QFile::exists(fromPath(lastScenarioPath())));
}

Scenario LastScenario::scenario() const {
    return m_kept ? *m_kept : load_scenario(lastScenarioPath());
}

void LastScenario::write() {
    const auto work = [kept = m_kept, path = lastScenarioPath()](const Progress&) {
        QDir().mkpath(fromPath(path.parent_path()));
        save_scenario(*kept, path);
    };
    const auto failed = [this](const Error& error) {
        m_notices.tell("The knobs were not kept. " + messageOf(error));
    };
    m_writer.enqueue({{}, work, [] {}, failed});
}

void LastScenario::remindOnceLeft() {
    if (m_keptSubject && m_keptSubject != m_session.subject()) {
        m_keptSubject.reset();
        m_notices.tell("File > Last edited scenario brings back the knobs that you left.");
    }
}

} // namespace smscope
