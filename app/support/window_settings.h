#pragma once

#include "app/support/theme/theme.h"

#include <QStringList>
#include <QVariantMap>

namespace smscope {

/// What the window remembers between starts. docs/window.md describes the file.
struct WindowSettings {
    static constexpr int version = 1;

    ThemeChoice theme = ThemeChoice::system;
    QByteArray geometry;
    int knobsWidth = 288;
    int summaryWidth = 304;
    int viewsHeight = 220;
    bool showKnobs = true;
    bool showSummary = true;
    bool showMoreKnobs = false;
    QString view; ///< One of viewNames(), or empty for none.
    QVariantMap timeline;
    QStringList recentFiles;
    QStringList remoteTargets;

    /// The views that can be shown under the timeline.
    static QStringList viewNames() { return {"launches", "durations", "grid"}; }
    void addRecentFile(const QString& path);
    bool operator==(const WindowSettings&) const = default;
};

QString defaultWindowSettingsPath();
/// Whatever is missing or unreadable keeps its default.
WindowSettings loadWindowSettings(const QString& path);
/// Keeps the keys that it does not know, which a newer version may have written. Throws Error.
void saveWindowSettings(const WindowSettings& settings, const QString& path);

} // namespace smscope
