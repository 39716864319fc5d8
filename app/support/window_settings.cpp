#include "app/support/window_settings.h"

#include "app/support/widgets/parts.h"
#include "core/base/file.h"

#include <QDir>
#include <QFile>
#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>

namespace smscope {
namespace {

QStringList themeSettingNames() {
    return {"system", "light", "dark"};
}

QJsonObject readSettingsFile(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QJsonDocument::fromJson(file.readAll()).object() : QJsonObject();
}

QStringList settingStrings(const QJsonValue& value) {
    QStringList strings = value.toVariant().toStringList();
    strings.removeAll(QString());
    return strings;
}

} // namespace

void WindowSettings::addRecentFile(const QString& path) {
    constexpr qsizetype mostRecentFiles = 10;
    recentFiles.removeAll(path);
    recentFiles.prepend(path);
    recentFiles = recentFiles.mid(0, mostRecentFiles);
}

QString defaultWindowSettingsPath() {
    return fromPath(config_directory() / "window.json");
}

WindowSettings loadWindowSettings(const QString& path) {
    const QJsonObject json = readSettingsFile(path);
    WindowSettings settings;
    const auto size = [&](const char* key, int fallback) {
        return std::clamp(json[key].toInt(fallback), 80, 2000);
    };
    settings.theme = static_cast<ThemeChoice>(
        std::max<qsizetype>(0, themeSettingNames().indexOf(json["theme"].toString())));
    settings.geometry = QByteArray::fromBase64(json["geometry"].toString().toLatin1());
    settings.knobsWidth = size("knobs_width", settings.knobsWidth);
    settings.summaryWidth = size("summary_width", settings.summaryWidth);
    settings.viewsHeight = size("views_height", settings.viewsHeight);
    settings.showKnobs = json["show_knobs"].toBool(settings.showKnobs);
    settings.showSummary = json["show_summary"].toBool(settings.showSummary);
    settings.showMoreKnobs = json["show_more_knobs"].toBool(settings.showMoreKnobs);
    settings.view = json["view"].toString();
    settings.timeline = json["timeline"].toObject().toVariantMap();
    settings.recentFiles = settingStrings(json["recent_files"]);
    settings.remoteTargets = settingStrings(json["remote_targets"]);
    return settings;
}

void saveWindowSettings(const WindowSettings& settings, const QString& path) {
    QJsonObject json = readSettingsFile(path);
    json["version"] = std::max(json["version"].toInt(), WindowSettings::version);
    json["theme"] = themeSettingNames().at(static_cast<qsizetype>(settings.theme));
    json["geometry"] = QString::fromLatin1(settings.geometry.toBase64());
    json["knobs_width"] = settings.knobsWidth;
    json["summary_width"] = settings.summaryWidth;
    json["views_height"] = settings.viewsHeight;
    json["show_knobs"] = settings.showKnobs;
    json["show_summary"] = settings.showSummary;
    json["show_more_knobs"] = settings.showMoreKnobs;
    json["view"] = settings.view;
    json["timeline"] = QJsonObject::fromVariantMap(settings.timeline);
    json["recent_files"] = QJsonArray::fromStringList(settings.recentFiles);
    json["remote_targets"] = QJsonArray::fromStringList(settings.remoteTargets);
    QFileInfo(path).dir().mkpath(".");
    write_file(toPath(path), QJsonDocument(json).toJson().toStdString());
}

} // namespace smscope
