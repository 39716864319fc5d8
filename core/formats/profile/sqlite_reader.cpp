#include "core/formats/profile/sqlite_reader.h"

#include "core/formats/input/errors.h"
#include "core/formats/input/numbers.h"

namespace smscope {

SqliteReader::SqliteReader(InputFile& file) : origin_(file.origin()), progress_(file.progress()) {
    if (const auto& path = file.unread_path()) {
        // An absolute path cannot be taken for a "file:" URI.
        open(origin_of(std::filesystem::absolute(*path)), SQLITE_OPEN_READONLY);
    } else {
        bytes_ = file.take_bytes();
        open_bytes();
    }
}

void SqliteReader::open_bytes() {
    open(":memory:", SQLITE_OPEN_READWRITE);
    // A database in memory cannot be in write-ahead mode, which these two bytes of the header select.
    constexpr size_t journal_mode_at = 18;
    if (bytes_.size() > journal_mode_at + 1) {
        bytes_[journal_mode_at] = bytes_[journal_mode_at + 1] = 1;
    }
    const auto size = static_cast<sqlite3_int64>(bytes_.size());
    if (sqlite3_deserialize(handle_.get(), "main", reinterpret_cast<unsigned char*>(bytes_.data()), size,
                            size, SQLITE_DESERIALIZE_READONLY) != SQLITE_OK) {
        fail_to_read();
    }
}

void SqliteReader::open(const std::string& name, int flags) {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(name.c_str(), &handle, flags | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(handle);
    if (status != SQLITE_OK) {
        fail_to_read();
    }
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, 1 << 24);
}

void SqliteReader::fail_to_read() const {
    fail(ErrorKind::bad_input, "Cannot read {} as an SQLite database: {}. Export it again.", origin_,
         sqlite3_errmsg(handle_.get()));
}

std::vector<std::string> SqliteReader::table_names() const {
    Rows schema(*this, "sqlite_master");
    std::vector<std::string> names;
    while (schema.next()) {
        if (schema.text(schema.column("type")) == "table") {
            names.emplace_back(schema.text(schema.column("name")));
        }
    }
    return names;
}

SqliteReader::Rows::Rows(const SqliteReader& database, std::string table)
    : database_(database), table_(std::move(table)) {
    // A table's name may come from the file, so it is quoted.
    const std::unique_ptr<char, void (*)(void*)> query(
        sqlite3_mprintf(R"(SELECT * FROM "%w")", table_.c_str()), sqlite3_free);
    sqlite3* handle = database.handle_.get();
    sqlite3_stmt* statement = nullptr;
    const int status = sqlite3_prepare_v2(handle, query.get(), -1, &statement, nullptr);
    statement_.reset(statement);
    if (status != SQLITE_OK && !std::string_view(sqlite3_errmsg(handle)).starts_with("no such table")) {
        database.fail_to_read();
    }
}

int SqliteReader::Rows::column(const char* name) const {
    for (int i = 0; i < sqlite3_column_count(statement_.get()); ++i) {
        if (sqlite3_stricmp(sqlite3_column_name(statement_.get(), i), name) == 0) {
            return i;
        }
    }
    return -1;
}

int SqliteReader::Rows::required_column(const char* name) const {
    const int found = column(name);
    if (found < 0 && exists()) {
        fail(ErrorKind::bad_input, "{}: table {} has no column '{}'.", database_.origin_, table_, name);
    }
    return found;
}

bool SqliteReader::Rows::next() {
    if (!exists()) {
        return false;
    }
    if (row_++ % 65536 == 0) {
        database_.progress_.step(-1, "Reading " + table_);
    }
    const int status = sqlite3_step(statement_.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) {
        database_.fail_to_read();
    }
    return status == SQLITE_ROW;
}

std::optional<std::int64_t> SqliteReader::Rows::number(int column) const {
    if (column < 0 || sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) {
        return {};
    }
    return sqlite3_column_int64(statement_.get(), column);
}

std::int64_t SqliteReader::Rows::count(int column, std::int64_t most) const {
    const std::int64_t value = number(column).value_or(0);
    if (value < 0 || value > most) {
        fail_here(fmt::format("{} is {}, but must be from 0 to {}.",
                              sqlite3_column_name(statement_.get(), column), value, most));
    }
    return value;
}

std::string_view SqliteReader::Rows::text(int column) const {
    const auto* text = column < 0 ? nullptr : sqlite3_column_text(statement_.get(), column);
    return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

TimeRange SqliteReader::Rows::checked_time(std::optional<Ticks> start, std::optional<Ticks> end) const {
    if (!start || !end || *start < -max_imported_number || *end > max_imported_number) {
        fail_here("the start or the end is missing, or too large a number.");
    }
    if (*end < *start) {
        fail_here("it ends before it starts.");
    }
    return {*start, *end};
}

void SqliteReader::Rows::fail_here(std::string_view message) const {
    fail(ErrorKind::bad_input, "{}, row {} of {}: {}", database_.origin_, row_, table_, message);
}

} // namespace smscope
