#pragma once

#include "core/formats/csv_header.h"
#include "core/formats/imported.h"

namespace smscope {

/// `time_unit` is as in OpenOptions.
Imported read_block_csv(const CsvHeader& header, const std::string& origin, std::string_view time_unit,
                        const Progress& progress);

} // namespace smscope
