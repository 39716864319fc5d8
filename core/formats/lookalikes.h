#pragma once

#include "core/formats/import/imported.h"
#include "core/formats/import/open_options.h"
#include "core/formats/input/input_file.h"

namespace smscope {

// Files that people try to open as traces. Each is told by its content, and refused with the step that it
// needs.

bool is_nsys_report(InputFile& file);
[[noreturn]] Imported refuse_nsys_report(InputFile& file, const OpenOptions& options);

bool is_zip(InputFile& file);
[[noreturn]] Imported refuse_zip(InputFile& file, const OpenOptions& options);

bool is_json(InputFile& file);
[[noreturn]] Imported refuse_other_json(InputFile& file, const OpenOptions& options);

bool is_build_log(InputFile& file);
[[noreturn]] Imported refuse_build_log(InputFile& file, const OpenOptions& options);

} // namespace smscope
