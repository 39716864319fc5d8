#pragma once

#include "core/trace/launch_stats.h"
#include "tests/support/error_message.h"
#include "tests/support/recordings.h"

#include <sqlite3.h>
#include <zlib.h>

// For tests that open the files of tests/data/imports, as they are or with a change.

namespace smscope::test {

inline std::string import_error(const std::string& bytes) {
    return error_message([&] { open_trace_bytes(bytes, "input"); });
}

inline std::string sample_with(const std::string& name, std::string_view old_text,
                               std::string_view new_text) {
    std::string text = read_file("tests/data/imports/" + name);
    return text.replace(text.find(old_text), old_text.size(), new_text);
}

/// The bytes of the SQLite file that the script makes.
inline std::string database_of(const std::string& script) {
    sqlite3* database = nullptr;
    sqlite3_open(":memory:", &database);
    EXPECT_EQ(sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database);
    sqlite3_int64 size = 0;
    unsigned char* data = sqlite3_serialize(database, "main", &size, 0);
    std::string bytes(data, data + size);
    sqlite3_free(data);
    sqlite3_close(database);
    return bytes;
}

inline std::string sample_database(const std::string& script_name, const std::string& then = "") {
    return database_of(read_file("tests/data/imports/" + script_name) + then);
}

inline void write_gzipped(const std::string& path, const std::string& bytes, int times = 1) {
    gzFile file = gzopen(path.c_str(), "wb");
    for (int i = 0; i < times; ++i) {
        gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
    }
    gzclose(file);
}

inline int blocks_per_sm_of(const Trace& trace, size_t launch) {
    return theory_of(trace, trace.launches.at(launch)).value().blocks_per_sm;
}

inline std::vector<Span> copy_spans_in(const Trace& trace) {
    std::vector<Span> copies = trace.spans;
    std::erase_if(copies, [](const Span& span) { return span.kind != Span::Kind::copy; });
    return copies;
}

} // namespace smscope::test
