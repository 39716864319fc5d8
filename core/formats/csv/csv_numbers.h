#pragma once

#include "core/formats/csv/csv_header.h"

#include <cstdint>

namespace smscope {

/// Reads a block CSV's numbers as people write them: "1234.5", "1234,5", "1 234,5" or "12.5 us". Errors
/// name the column and the value; the caller adds the line.
class CsvNumbers {
public:
    CsvNumbers(const CsvHeader& header, std::string_view origin) : header_(header), origin_(origin) {}

    std::int64_t whole(Column column, std::string_view cell, std::int64_t least, std::int64_t most);
    /// In nanoseconds, from the cell's own unit or else 10^power ns.
    std::int64_t time(Column column, std::string_view cell, std::optional<int> power);

private:
    /// '.', ',' or 0 for none. Where the cell reads both ways, the rest of the file decides, or else it
    /// fails.
    char decimal_mark_of(Column column, std::string_view cell, bool expect_whole);
    /// The decimal mark that any of the file's times proves, or 0.
    [[nodiscard]] char find_proven_mark() const;

    const CsvHeader& header_;
    std::string_view origin_;
    std::optional<char> proven_mark_;
};

} // namespace smscope
