#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

bool is_sqlite(InputFile& file);
/// An Nsight Systems export. Fails on any other SQLite database.
Imported read_nsys_export(InputFile& file, const OpenOptions& options);

} // namespace smscope
