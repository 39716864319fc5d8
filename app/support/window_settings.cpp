#include "app/support/window_settings.h"

#include <QJsonObject>

#include <algorithm>
#include <utility>

namespace smscope {
namespace {

/// In the order of ThemeChoice.
QStringList themeSettingNames() {
    return {"system", "light", "dark"};
}

int panelSize(const QJsonValue& value, int fallback) {
    return std::clamp(value.toInt(fallback), 80, 2000);
}

QStringList nonEmptyStrings(const QJsonValue& value) {
    QStringList strings = value.toVariant().toStringList();
    strings.removeAll(QString());
    return strings;
}

} // namespace

WindowSettings WindowSettings::from(const QVariantMap& section) {
    // Unlike QVariant, QJsonValue gives the fallback for a value of the wrong type.
    const QJsonObject json = QJsonObject::fromVariantMap(section);
    WindowSettings settings;
    if (const qsizetype theme = themeSettingNames().indexOf(json["theme"].toString()); theme >= 0) {
        settings.theme = static_cast<ThemeChoice>(theme);
    }
    settings.geometry = QByteArray::fromBase64(json["geometry"].toString().toLatin1());
    settings.knobsWidth = panelSize(json["knobs_width"], settings.knobsWidth);
    settings.summaryWidth = panelSize(json["summary_width"], settings.summaryWidth);
    settings.viewsHeight = panelSize(json["views_height"], settings.viewsHeight);
    settings.showKnobs = json["show_knobs"].toBool(settings.showKnobs);
    settings.showSummary = json["show_summary"].toBool(settings.showSummary);
    settings.showMoreKnobs = json["show_more_knobs"].toBool(settings.showMoreKnobs);
    settings.showGuide = json["show_guide"].toBool(settings.showGuide);
    settings.view = json["view"].toString(settings.view);
    settings.otherShowKnobs = json["profile_show_knobs"].toBool(settings.otherShowKnobs);
    settings.otherView = json["profile_view"].toString(settings.otherView);
    settings.timeline = json["timeline"].toObject().toVariantMap();
    settings.recentFiles = nonEmptyStrings(json["recent_files"]);
    settings.remoteTargets = nonEmptyStrings(json["remote_targets"]);
    settings.resume = json["resume"].toBool(settings.resume);
    return settings;
}

QVariantMap WindowSettings::toSection() const {
    return {{"theme", themeSettingNames().at(static_cast<qsizetype>(theme))},
            {"geometry", QString::fromLatin1(geometry.toBase64())},
            {"knobs_width", knobsWidth},
            {"summary_width", summaryWidth},
            {"views_height", viewsHeight},
            {arrangedForProfile ? "profile_show_knobs" : "show_knobs", showKnobs},
            {arrangedForProfile ? "show_knobs" : "profile_show_knobs", otherShowKnobs},
            {"show_summary", showSummary},
            {"show_more_knobs", showMoreKnobs},
            {"show_guide", showGuide},
            {arrangedForProfile ? "profile_view" : "view", view},
            {arrangedForProfile ? "view" : "profile_view", otherView},
            {"timeline", timeline},
            {"recent_files", recentFiles},
            {"remote_targets", remoteTargets},
            {"resume", resume}};
}

void WindowSettings::arrangeForProfile(bool isProfile) {
    if (std::exchange(arrangedForProfile, isProfile) != isProfile) {
        std::swap(showKnobs, otherShowKnobs);
        std::swap(view, otherView);
    }
}

void WindowSettings::addRecentFile(const QString& path) {
    constexpr qsizetype mostRecentFiles = 10;
    recentFiles.removeAll(path);
    recentFiles.prepend(path);
    recentFiles = recentFiles.mid(0, mostRecentFiles);
}

} // namespace smscope
