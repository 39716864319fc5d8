#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/formats/csv/csv_table.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/names.h"
#include "core/formats/input/numbers.h"
#include "core/formats/input/reading.h"
#include "core/formats/profile/rocprofv3.h"
#include "core/formats/profile/rocprofv3_records.h"

#include <array>

namespace smscope {
namespace {

std::optional<CsvTable> rocprof_kernel_table(InputFile& file) {
    return CsvTable::find(file.text(), file.origin(),
                          {"kernelname", "starttimestamp", "endtimestamp", "gridsizex"});
}

/// The columns that all of rocprofv3's tables of records have.
struct RocprofColumns {
    explicit RocprofColumns(const CsvTable& of)
        : table(of), start(of.column({"starttimestamp"})), end(of.column({"endtimestamp"})),
          correlation_id(of.column({"correlationid"})) {}

    [[nodiscard]] TimeRange written_time() const {
        table.require_unrounded(start);
        table.require_unrounded(end);
        return {table.scaled(start, 0), table.scaled(end, 0)};
    }
    [[nodiscard]] TimeRange time() const {
        const TimeRange time = written_time();
        if (time.end < time.start) {
            table.fail_here("it ends before it starts.");
        }
        return time;
    }
    [[nodiscard]] std::int64_t correlation() const {
        return table.count(correlation_id, max_imported_number);
    }

    const CsvTable& table;
    int start, end, correlation_id;
};

class RocprofCsvReader {
public:
    explicit RocprofCsvReader(InputFile& file) : file_(file) {}

    Profile read(const OpenOptions& options) {
        read_beside("agent_info", {"nodeid", "agenttype", "cucount"},
                    [&](const CsvTable& row) { read_agent(row); });
        read_dispatches(rocprof_kernel_table(file_).value());
        read_beside("hip_api_trace", {"function", "starttimestamp"},
                    [&](const CsvTable& row) { read_call(row); });
        read_beside("marker_api_trace", {"function", "starttimestamp"},
                    [&](const CsvTable& row) { read_marker(row); });
        read_beside("memory_copy_trace", {"direction", "starttimestamp"},
                    [&](const CsvTable& row) { read_copy(row); });
        if (!read_beside_.empty()) {
            records_.profile.notes.push_back({NoteCode::files_read_beside, {join(read_beside_, ", ")}});
        }
        // The rows name no process, but the file's name starts with its id.
        const std::string name = file_.path() ? origin_of(file_.path()->filename()) : "";
        records_.profile.process_name =
            trim("process " + name.substr(0, name.find_first_not_of("0123456789")));
        return records_.finish(options);
    }

private:
    /// Visits the rows of the file whose name has `kind` where this one's has "kernel_trace", if it is there.
    void read_beside(std::string_view kind, std::initializer_list<std::string_view> columns,
                     const auto& visit) {
        constexpr std::string_view own_kind = "kernel_trace";
        std::string name = file_.path() ? file_.path()->filename().string() : "";
        const size_t at = name.rfind(own_kind);
        if (at == std::string::npos) {
            return;
        }
        const std::filesystem::path path =
            file_.path()->parent_path() / name.replace(at, own_kind.size(), kind);
        if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
            return;
        }
        const std::string origin = origin_of(path);
        const std::string text = read_text(path);
        if (auto table = CsvTable::find(text, origin, columns)) {
            each_row(*table, [&] { visit(*table); });
            read_beside_.push_back(origin_of(path.filename()));
        }
    }

    void each_row(CsvTable& table, const auto& visit) {
        for (size_t count = 0; table.next(); ++count) {
            if (count % 16384 == 0) {
                file_.progress().step(table.fraction_read(), "Reading rows");
            }
            table.require_every_cell();
            visit();
        }
    }

    /// "Agent 2" or "2" counts among all agents, and "GPU 0" among the GPUs.
    [[nodiscard]] std::int64_t agent_in(const CsvTable& row, int column) const {
        const std::string_view cell = row.text(column);
        const auto number = whole_number_in(cell.substr(cell.rfind(' ') + 1), 0, max_imported_number);
        if (!number && !cell.empty()) {
            row.fail_here(fmt::format("the agent is {}, but must be such as 'Agent 2'.", excerpt(cell)));
        }
        const bool counts_gpus = cell.starts_with("GPU") && number < std::ssize(gpu_agents_);
        return counts_gpus ? gpu_agents_[static_cast<size_t>(number.value_or(0))] : number.value_or(0);
    }

    void read_agent(const CsvTable& row) {
        if (row.text(row.column({"agenttype"})) == "GPU") {
            const std::int64_t agent =
                row.count(row.column({"logicalnodeid", "nodeid"}), max_imported_number);
            records_.add_gpu(agent, std::ssize(gpu_agents_),
                             {.product = std::string(row.text(row.column({"productname"}))),
                              .target = std::string(row.text(row.column({"name"}))),
                              .cus = static_cast<int>(row.count(row.column({"cucount"}), max_sm_count))});
            gpu_agents_.push_back(agent);
        }
    }

    void read_dispatches(CsvTable table) {
        const auto registers = [&](int column) {
            return static_cast<int>(table.count(column, max_imported_registers));
        };

        const RocprofColumns record(table);
        const int kind = table.column({"kind"});
        const int name = table.column({"kernelname"});
        const int agent = table.column({"agentid"});
        const int queue = table.column({"queueid"});
        const int stream = table.column({"streamid"});
        const int lds = table.column({"groupsegmentsize", "ldsblocksize"});
        const int vgprs = table.column({"vgprcount"});
        const int agprs = table.column({"accumvgprcount"});
        const int sgprs = table.column({"sgprcount"});
        const auto work_group = table.shape_columns("workgroupsize");
        const auto work_items = table.shape_columns("gridsize");
        if (work_group[0] < 0) {
            table.fail_here("the header has no column Workgroup_Size_X.");
        }
        if (table.column({"groupsegmentsize"}) < 0) {
            records_.profile.notes.push_back({NoteCode::profile_has_static_lds_only});
        }
        each_row(table, [&] {
            if (kind >= 0 && !is_named(table.text(kind), "kerneldispatch")) {
                table.fail_here(
                    fmt::format("Kind is {}, but must be KERNEL_DISPATCH.", excerpt(table.text(kind))));
            }
            if (records_.profile.count_if_unfinished(record.written_time())) {
                return;
            }
            records_.add_dispatch({.time = record.time(),
                                   .agent = agent_in(table, agent),
                                   .queue = table.count(queue, max_imported_number),
                                   .stream = table.count(stream, max_imported_number),
                                   .correlation = record.correlation(),
                                   .symbol = records_.symbol_of(table.text(name), registers(vgprs),
                                                                registers(agprs), registers(sgprs)),
                                   .lds_bytes = static_cast<int>(table.count(lds, max_imported_smem_bytes)),
                                   .work_group = table.shape(work_group),
                                   .work_items = table.shape(work_items)});
        });
    }

    static std::int64_t thread_in(const CsvTable& row) {
        return row.count(row.column({"threadid"}), max_imported_number);
    }

    void read_call(const CsvTable& row) {
        const RocprofColumns record(row);
        records_.profile.add_call(
            row.text(row.column({"function"})),
            {.time = record.time(), .thread = thread_in(row), .correlation = record.correlation()});
    }

    void read_marker(const CsvTable& row) {
        // A mark has no length.
        if (const TimeRange time = RocprofColumns(row).time(); time.length() > 0) {
            const std::uint32_t name = records_.profile.texts.id_of(row.text(row.column({"function"})));
            records_.profile.ranges.push_back({.time = time, .thread = thread_in(row), .name = name});
        }
    }

    void read_copy(const CsvTable& row) {
        const RocprofColumns record(row);
        records_.add_copy({.time = record.time(),
                           .stream = row.count(row.column({"streamid"}), max_imported_number),
                           .correlation = record.correlation()},
                          row.text(row.column({"direction"})), agent_in(row, row.column({"sourceagentid"})),
                          agent_in(row, row.column({"destinationagentid"})));
    }

    InputFile& file_;
    RocprofRecords records_;
    std::vector<std::int64_t> gpu_agents_;
    std::vector<std::string> read_beside_;
};

} // namespace

bool is_rocprofv3_csv(InputFile& file) {
    return rocprof_kernel_table(file).has_value();
}

Imported read_rocprofv3_csv(InputFile& file, const OpenOptions& options) {
    Profile profile = RocprofCsvReader(file).read(options);
    file.release();
    return import_profile(std::move(profile), file.origin(), file.progress());
}

} // namespace smscope
