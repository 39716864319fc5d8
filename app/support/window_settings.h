#pragma once

#include <QStringList>
#include <QVariantMap>

namespace smscope {

enum class ThemeChoice { system, light, dark };

/// The window's section of the settings. docs/window.md describes its keys.
struct WindowSettings {
    ThemeChoice theme = ThemeChoice::system;
    QByteArray geometry;
    int knobsWidth = 288;
    int summaryWidth = 304;
    int viewsHeight = 196;
    bool showKnobs = true;
    bool showSummary = true;
    bool showMoreKnobs = false;
    bool showGuide = true;
    QString view = "sm"; ///< The name of the view under the timeline, or empty for none.
    // A profile has these two of its own. While one is shown they have changed places with those above.
    bool otherShowKnobs = false;
    QString otherView = "launches";
    bool arrangedForProfile = false; ///< Not saved.
    QVariantMap timeline;
    QStringList recentFiles;
    QStringList remoteTargets;
    bool resume = false; ///< The next start puts the last edited scenario on the knobs.

    /// Whatever is missing or makes no sense keeps its default.
    static WindowSettings from(const QVariantMap& section);
    [[nodiscard]] QVariantMap toSection() const;

    void arrangeForProfile(bool isProfile);
    void addRecentFile(const QString& path);
    bool operator==(const WindowSettings&) const = default;
};

} // namespace smscope
