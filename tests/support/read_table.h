#pragma once

#include "core/base/text.h"

#include <zlib.h>

#include <array>
#include <map>
#include <string>
#include <vector>

namespace smscope::test {

using CsvRow = std::map<std::string, std::string>;

/// A plain reader for the reference tables, so that model tests do not depend on the importers.
inline std::vector<CsvRow> read_table(const std::string& path) {
    std::string text;
    gzFile file = gzopen(path.c_str(), "rb");
    std::array<char, 65536> piece{};
    for (int size = 0; (size = gzread(file, piece.data(), piece.size())) > 0;) {
        text.append(piece.data(), static_cast<size_t>(size));
    }
    gzclose(file);
    const auto lines = split(trim(text), '\n');
    const auto header = split(trim(lines.front()), ',');
    std::vector<CsvRow> rows(lines.size() - 1);
    for (size_t i = 0; i < rows.size(); ++i) {
        const auto cells = split(trim(lines[i + 1]), ',');
        for (size_t column = 0; column < header.size(); ++column) {
            rows[i][std::string(header[column])] = cells.at(column);
        }
    }
    return rows;
}

} // namespace smscope::test
