#pragma once

#include "core/base/file.h"

#include <QSettings>

namespace smscope {

/// What the export dialog keeps from one use to the next; docs/figures.md lists the keys.
inline QSettings exportSettings() {
    return {QString::fromStdU16String((config_directory() / "export.ini").u16string()), QSettings::IniFormat};
}

} // namespace smscope
