#include "app/model/preferences.h"

#include "app/support/settings.h"
#include "app/support/text.h"

namespace smscope {

Preferences::Preferences(Memory memory) : m_memory(memory) {
    if (remembers()) {
        m_settings = WindowSettings::from(readSettings(SettingsSection::window));
    }
}

void Preferences::change(const std::function<void(WindowSettings&)>& apply) {
    apply(m_settings);
    const auto applyToFile = [&](QVariantMap& section) {
        const WindowSettings before = WindowSettings::from(section);
        WindowSettings after = before;
        after.arrangeForProfile(m_settings.arrangedForProfile);
        apply(after);
        // Only the keys that change are written, so that a value which only a newer version knows stays.
        const QVariantMap oldValues = before.toSection();
        const QVariantMap newValues = after.toSection();
        for (const auto& [key, value] : newValues.asKeyValueRange()) {
            if (value != oldValues[key]) {
                section[key] = value;
            }
        }
        // The lists are shared between windows. Each keeps its own look.
        m_settings.recentFiles = after.recentFiles;
        m_settings.remoteTargets = after.remoteTargets;
    };
    const std::optional<Error> failure =
        remembers() ? changeSettings(SettingsSection::window, applyToFile) : std::nullopt;
    Q_EMIT changed();
    if (failure) {
        Q_EMIT notSaved(plainText(failure->what()));
    }
}

void Preferences::arrangeForProfile(bool isProfile) {
    if (isProfile != m_settings.arrangedForProfile) {
        m_settings.arrangeForProfile(isProfile);
        Q_EMIT changed();
    }
}

void Preferences::editRemoteTargets(const QStringList& before, const QStringList& after) {
    change([&](WindowSettings& settings) {
        QStringList merged = after;
        for (const QString& prefix : std::as_const(settings.remoteTargets)) {
            const bool addedElsewhere = !before.contains(prefix) && !after.contains(prefix);
            if (addedElsewhere) {
                merged << prefix;
            }
        }
        settings.remoteTargets = merged;
    });
}

} // namespace smscope
