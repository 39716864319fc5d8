// Version 1 kept each section in a file of its own. Such a file stands in for its section until that is first
// written, and is never changed.

#include "app/support/settings.h"

#include "app/support/text.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLockFile>
#include <QSettings>

#include <array>

namespace smscope {
namespace {

constexpr int settingsVersion = 2;

QString settingsPath(const QString& fileName = "settings.json") {
    return QDir(fromPath(config_directory())).filePath(fileName);
}

/// Empty if there is no such file.
QVariantMap readJsonSettings(const QString& path) {
    const std::string text = QFile::exists(path) ? read_text_file(toPath(path)) : "";
    if (trim(text).empty()) {
        return {};
    }
    // Qt's own parser refuses the comments and trailing commas that people leave.
    const Json json = parse_json(text, path.toStdString());
    if (!json.is_object()) {
        fail(ErrorKind::bad_input, "{} should hold a JSON object.", path.toStdString());
    }
    return QJsonDocument::fromJson(QByteArray::fromStdString(dump_json(json))).object().toVariantMap();
}

QVariantMap readIniSettings(const QString& path) {
    const QSettings file(path, QSettings::IniFormat);
    QVariantMap values;
    for (const QString& key : file.allKeys()) {
        values[key] = file.value(key);
    }
    return values;
}

struct SectionPlace {
    const char* key;
    const char* version1File;
    QVariantMap (*readVersion1)(const QString& path);
};

const SectionPlace& placeOf(SettingsSection section) {
    static constexpr std::array<SectionPlace, 3> places{{
        {"window", "window.json", readJsonSettings},
        {"export", "export.ini", readIniSettings},
        {"record", "record.ini", readIniSettings},
    }};
    return places.at(static_cast<size_t>(section));
}

QVariantMap sectionIn(const QVariantMap& file, const SectionPlace& place) {
    if (file.contains(place.key)) {
        return file[place.key].toMap();
    }
    QVariantMap values = place.readVersion1(settingsPath(place.version1File));
    values.remove("version");
    return values;
}

void changeSection(const SectionPlace& place, const std::function<void(QVariantMap&)>& change) {
    constexpr int patienceMs = 2000;
    QDir().mkpath(fromPath(config_directory()));
    // Any other failure to lock, such as a folder that cannot be written, is named by the write below.
    QLockFile lock(settingsPath("settings.lock"));
    if (!lock.tryLock(patienceMs) && lock.error() == QLockFile::LockFailedError) {
        fail(ErrorKind::io, "Another smscope is writing {}.", settingsPath().toStdString());
    }
    QVariantMap file = readJsonSettings(settingsPath());
    const QVariantMap before = sectionIn(file, place);
    QVariantMap after = before;
    change(after);
    if (after != before) {
        file[place.key] = after;
        file["version"] = std::max(file["version"].toInt(), settingsVersion);
        write_file(toPath(settingsPath()), QJsonDocument::fromVariant(file).toJson().toStdString());
    }
}

} // namespace

QVariantMap readSettings(SettingsSection section) {
    try {
        return sectionIn(readJsonSettings(settingsPath()), placeOf(section));
    } catch (const Error&) {
        return {};
    }
}

std::optional<Error> changeSettings(SettingsSection section,
                                    const std::function<void(QVariantMap&)>& change) {
    try {
        changeSection(placeOf(section), change);
        return {};
    } catch (const Error& error) {
        return error;
    }
}

std::optional<Error> writeSettings(SettingsSection section, const QVariantMap& values) {
    return changeSettings(section, [&](QVariantMap& stored) { stored.insert(values); });
}

} // namespace smscope
