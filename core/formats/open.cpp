#include "core/formats/open.h"

#include "core/base/text.h"
#include "core/formats/block_csv_reader.h"
#include "core/formats/compiler_output.h"
#include "core/formats/input.h"
#include "core/formats/profilers/readers.h"
#include "core/trace/trace_file.h"

#include <algorithm>

namespace smscope {
namespace {

constexpr size_t head_bytes = 64;

Imported imported_smtrace(Trace trace, const std::string& origin) {
    Imported file;
    file.format = Imported::Format::smtrace;
    file.origin = origin;
    file.trace = std::move(trace);
    return file;
}

/// Files that people try, and that need one step first.
void refuse_known_containers(std::string_view head, const std::string& origin) {
    if (head.starts_with("NVIDIA Tegra Profiler Report")) {
        fail(ErrorKind::bad_input, Remedy{Remedy::Action::export_nsys_report, origin},
             "{} is an Nsight Systems report.", origin);
    }
    if (head.starts_with("PK\x03\x04")) {
        fail(ErrorKind::bad_input, "{} is a zip file or a workbook. Unpack it, or save the sheet as CSV.",
             origin);
    }
}

Imported import_bytes(std::string bytes, const std::string& origin, const OpenOptions& options,
                      const Progress& progress) {
    bytes = unpack(std::move(bytes), origin, progress);
    if (looks_like_trace(bytes)) {
        return imported_smtrace(decode_trace(bytes, origin), origin);
    }
    if (looks_like_sqlite(bytes)) {
        return read_nsys_bytes(std::move(bytes), origin, progress);
    }
    refuse_known_containers(bytes, origin);
    std::string text = text_of_input(std::move(bytes), origin);
    if (trim(text).empty()) {
        fail(ErrorKind::bad_input, "{} is empty.", origin);
    }
    if (looks_like_json(text)) {
        return read_json_trace(std::move(text), origin, progress);
    }
    if (looks_like_compiler_output(std::string_view(text).substr(0, max_csv_row_bytes))) {
        fail(ErrorKind::bad_input, Remedy{Remedy::Action::read_as_build_log, origin},
             "{} is compiler output, which has no times.", origin);
    }
    if (const auto header = find_csv_header(text, origin)) {
        return read_block_csv(*header, origin, options.time_unit, progress);
    }
    fail(ErrorKind::bad_input,
         "{} is of no kind that smscope reads: a .smtrace, a PyTorch or Chrome trace, an Nsight Systems "
         "SQLite "
         "export, rocprofv3's occupancy.json, a cuda_scheduling_examiner log, or a block CSV, which needs a "
         "header "
         "such as launch,block,sm,start_ns,end_ns. It starts with {}.",
         origin, excerpt(trim(text)));
}

Imported import_file(const std::filesystem::path& path, const OpenOptions& options,
                     const Progress& progress) {
    const std::string origin = origin_of(path);
    // These two are read piece by piece, so no limit of size applies.
    const std::string head = read_head(path, head_bytes);
    if (looks_like_trace(head)) {
        return imported_smtrace(load_trace(path, progress), origin);
    }
    if (looks_like_sqlite(head)) {
        return read_nsys_file(path, progress);
    }
    refuse_known_containers(head, origin);
    return import_bytes(read_input(path, progress), origin, options, progress);
}

std::vector<std::filesystem::path> trace_files_in(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
        const std::string name = to_lower(origin_of(entry.path().filename()));
        const auto has_extension = [&](const std::string& extension) {
            return name.ends_with(extension) || name.ends_with(extension + ".gz");
        };
        // An examiner's folder often has the scenario's configuration beside its logs.
        const bool is_log = has_extension(".json") && !is_examiner_config(read_head(entry.path(), 4096));
        if (!name.starts_with('.') && entry.is_regular_file(error) &&
            (is_log || has_extension(".csv") || has_extension(".sqlite") || has_extension(".smtrace"))) {
            files.push_back(entry.path());
        }
    }
    // rocprofv3 writes many JSON files to one folder, of which this one has the waves.
    if (std::ranges::count(files, folder / "occupancy.json") > 0) {
        return {folder / "occupancy.json"};
    }
    if (files.empty()) {
        fail(ErrorKind::bad_input, "The folder {} has no .json, .csv, .sqlite or .smtrace file.",
             origin_of(folder));
    }
    // Shorter names first, so that log_2 comes before log_10.
    std::ranges::sort(files, {}, [](const auto& file) { return std::pair(file.native().size(), file); });
    return files;
}

Trace finish_import(Imported file, const OpenOptions& options, const std::filesystem::path& named_after) {
    supply_missing(file, options);
    if (file.format != Imported::Format::smtrace) {
        normalize_times(file.trace);
        if (file.trace.title.empty()) {
            file.trace.title =
                origin_of((named_after.has_filename() ? named_after : named_after.parent_path()).filename());
        }
    }
    return std::move(file.trace);
}

} // namespace

FileKind kind_of_file(const std::filesystem::path& path) {
    constexpr size_t first_part = max_csv_row_bytes;
    try {
        const std::string text = text_of_input(unpack_start(read_head(path, first_part), first_part), "");
        if (looks_like_json(text)) {
            return is_scenario_json(text) ? FileKind::scenario : FileKind::trace;
        }
        return looks_like_compiler_output(text) ? FileKind::compiler_output : FileKind::trace;
    } catch (const Error&) {
        return FileKind::trace;
    }
}

Trace open_trace(const std::vector<std::filesystem::path>& paths, const OpenOptions& options,
                 const Progress& progress) {
    if (paths.empty()) {
        fail(ErrorKind::usage, "No file was given.");
    }
    std::vector<Imported> parts;
    for (const std::filesystem::path& path : paths) {
        std::error_code ignored;
        for (const auto& file :
             std::filesystem::is_directory(path, ignored) ? trace_files_in(path) : std::vector{path}) {
            parts.push_back(import_file(file, options, progress));
        }
    }
    return finish_import(merge_parts(std::move(parts)), options, paths.front());
}

Trace open_trace_bytes(std::string bytes, const std::string& origin, const OpenOptions& options,
                       const Progress& progress) {
    Imported file = import_bytes(std::move(bytes), origin, options, progress);
    if (file.trace.title.empty() && file.format != Imported::Format::smtrace) {
        file.trace.title = origin;
    }
    return finish_import(std::move(file), options, {});
}

} // namespace smscope
