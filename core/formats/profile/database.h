#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

bool is_sqlite(InputFile& file);
/// Nsight Systems' or rocprofv3's, told by its tables. Fails on any other SQLite database.
Imported read_profile_database(InputFile& file, const OpenOptions& options);

} // namespace smscope
