#pragma once

#include "core/base/progress.h"

#include <sqlite3.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace smscope {

/// A database from elsewhere, opened so that reading it changes nothing and runs none of its own SQL.
class SqliteReader {
public:
    explicit SqliteReader(const std::filesystem::path& path);
    SqliteReader(std::string bytes, std::string origin);

    /// One pass over a table. A table that is not there has no rows, and a column that is not there is null.
    class Rows {
    public:
        Rows(const SqliteReader& database, std::string table, const Progress& progress);

        [[nodiscard]] bool exists() const { return statement_ != nullptr; }
        /// A column's handle, which is negative if the table lacks it.
        [[nodiscard]] int column(const char* name) const;
        [[nodiscard]] int required_column(const char* name) const;
        bool next();

        [[nodiscard]] std::optional<std::int64_t> number(int column) const;
        /// 0 for null. Fails, naming the row, outside 0 to `most`.
        [[nodiscard]] std::int64_t count(int column, std::int64_t most) const;
        [[nodiscard]] std::string_view text(int column) const;
        [[noreturn]] void fail_here(std::string_view message) const;

    private:
        const SqliteReader& database_;
        std::string table_;
        const Progress& progress_;
        std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
        std::int64_t row_ = 0;
    };

    [[nodiscard]] const std::string& origin() const { return origin_; }

private:
    void open(const std::string& name, int flags);
    [[noreturn]] void fail_to_read() const;

    std::string origin_;
    std::string bytes_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

} // namespace smscope
