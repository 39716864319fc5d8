#pragma once

#include "app/support/window_settings.h"

#include <QObject>

#include <functional>

namespace smscope {

/// One window's settings. Several windows may be open, so a change is a function: it is applied both to this
/// window's settings and to the file's, and leaves alone what it does not touch.
class Preferences : public QObject {
    Q_OBJECT

public:
    /// A script's window is `forgetful`: it starts from the defaults, and changes nothing of the user's.
    enum class Memory { remembering, forgetful };

    explicit Preferences(Memory memory);

    [[nodiscard]] const WindowSettings& settings() const { return m_settings; }
    [[nodiscard]] bool remembers() const { return m_memory == Memory::remembering; }

    void change(const std::function<void(WindowSettings&)>& apply);
    /// Changes to the panes that the user keeps for profiles, or back. This writes nothing.
    void arrangeForProfile(bool isProfile);
    /// Emits notSaved() if the file cannot be read, which is then why the settings are the defaults.
    void checkFile() {
        change([](WindowSettings&) {});
    }
    /// Adds and removes what the user did to the list `before`.
    void editRemoteTargets(const QStringList& before, const QStringList& after);

Q_SIGNALS:
    void changed();
    /// The change holds for this window only.
    void notSaved(const QString& why);

private:
    Memory m_memory;
    WindowSettings m_settings;
};

} // namespace smscope
