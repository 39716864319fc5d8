#pragma once

#include "core/base/error.h"

#include <QVariantMap>

#include <functional>
#include <optional>

namespace smscope {

// What the program remembers between starts: settings.json in config_directory(), with a section for each
// user. docs/window.md describes the file.

enum class SettingsSection { window, exportDialog, recordDialog };

/// The section as the file has it now. Empty if the file cannot be read; changeSettings() then says why.
QVariantMap readSettings(SettingsSection section);

/// Applies `change` to the section as the file has it now, so that what another window or a newer version
/// wrote there stays. Returns why it could not; a file that cannot be read is never written over.
std::optional<Error> changeSettings(SettingsSection section, const std::function<void(QVariantMap&)>& change);

/// changeSettings() that sets these keys.
std::optional<Error> writeSettings(SettingsSection section, const QVariantMap& values);

} // namespace smscope
