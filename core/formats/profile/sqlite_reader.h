#pragma once

#include "core/formats/input/input_file.h"
#include "core/trace/ticks.h"

#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace smscope {

/// A database from elsewhere, opened so that reading it changes nothing and runs none of its own SQL.
class SqliteReader {
public:
    explicit SqliteReader(InputFile& file);

    /// One pass over a table. A table that is not there has no rows, and a column that is not there is null.
    class Rows {
    public:
        Rows(const SqliteReader& database, std::string table);

        [[nodiscard]] bool exists() const { return statement_ != nullptr; }
        /// A column's handle, which is negative if the table lacks it.
        [[nodiscard]] int column(const char* name) const;
        [[nodiscard]] int required_column(const char* name) const;
        bool next();

        [[nodiscard]] std::optional<std::int64_t> number(int column) const;
        /// 0 for null. Fails, naming the row, outside 0 to `most`.
        [[nodiscard]] std::int64_t count(int column, std::int64_t most) const;
        [[nodiscard]] std::string_view text(int column) const;
        /// Fails, naming the row, if either is missing or the end comes first.
        [[nodiscard]] TimeRange checked_time(std::optional<Ticks> start, std::optional<Ticks> end) const;
        [[noreturn]] void fail_here(std::string_view message) const;

    private:
        const SqliteReader& database_;
        std::string table_;
        std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
        std::int64_t row_ = 0;
    };

    /// Without views, which would run the file's own SQL.
    [[nodiscard]] std::vector<std::string> table_names() const;
    [[nodiscard]] const std::string& origin() const { return origin_; }

private:
    void open_bytes();
    void open(const std::string& name, int flags);
    [[noreturn]] void fail_to_read() const;

    std::string origin_;
    const Progress& progress_;
    std::string bytes_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

} // namespace smscope
