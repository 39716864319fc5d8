#pragma once

#include "core/formats/profile/profile.h"
#include "core/formats/profile/sqlite_reader.h"

namespace smscope {

/// What `nsys export --type sqlite` writes.
Profile read_nsys_export(const SqliteReader& database);

} // namespace smscope
