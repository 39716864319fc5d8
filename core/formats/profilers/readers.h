#pragma once

#include "core/formats/imported.h"

namespace smscope {

bool looks_like_json(std::string_view text);
/// Both take the first part of a JSON file.
bool is_scenario_json(std::string_view text);
bool is_examiner_config(std::string_view text);

/// A Kineto or Chrome trace, an examiner log or rocprofv3's occupancy.json, told by its keys. The text is
/// freed before the launches are built.
Imported read_json_trace(std::string text, const std::string& origin, const Progress& progress);

bool looks_like_sqlite(std::string_view first_bytes);
Imported read_nsys_file(const std::filesystem::path& path, const Progress& progress);
Imported read_nsys_bytes(std::string bytes, const std::string& origin, const Progress& progress);

} // namespace smscope
