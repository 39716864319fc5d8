#include "core/formats/profile/nsys.h"

#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/device/catalogue.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/numbers.h"
#include "core/formats/profile/profile.h"
#include "core/formats/profile/sqlite_reader.h"
#include "core/trace/nvtx_text.h"

namespace smscope {
namespace {

using NsysRows = SqliteReader::Rows;

/// A global id packs a machine, a process and a thread, 24 bits each for the last two.
std::int64_t nsys_process(std::optional<std::int64_t> global_id) {
    return global_id.value_or(0) >> 24 & 0xffffff;
}
std::int64_t nsys_thread(std::optional<std::int64_t> global_id) {
    return global_id.value_or(0) & 0xffffff;
}

/// A table's columns for the start and the end.
struct NsysTimes {
    explicit NsysTimes(const NsysRows& of)
        : rows(of), start(of.required_column("start")), end(of.required_column("end")) {}

    [[nodiscard]] TimeRange read() const {
        const auto from = rows.number(start);
        const auto to = rows.number(end);
        if (!from || !to || *from < -max_imported_number || *to > max_imported_number) {
            rows.fail_here("the start or the end is missing, or too large a number.");
        }
        if (*to < *from) {
            rows.fail_here("it ends before it starts.");
        }
        return {*from, *to};
    }

    const NsysRows& rows;
    int start;
    int end;
};

/// A table's three columns for a shape: gridX, gridY and gridZ.
struct NsysShape {
    NsysShape(const NsysRows& of, const std::string& name)
        : rows(of), x(of.column((name + "X").c_str())), y(of.column((name + "Y").c_str())),
          z(of.column((name + "Z").c_str())) {}

    /// A launch without clusters has zeros for them.
    [[nodiscard]] std::optional<Dim3> read() const {
        const auto extent = [&](int column) {
            return static_cast<std::uint32_t>(rows.count(column, UINT32_MAX));
        };
        const Dim3 shape{extent(x), extent(y), extent(z)};
        return shape.count() > 0 ? std::optional(shape) : std::nullopt;
    }

    const NsysRows& rows;
    int x, y, z;
};

class NsysReader {
public:
    NsysReader(const SqliteReader& database, const Progress& progress)
        : database_(database), progress_(progress) {}

    Profile read() {
        if (!rows("StringIds").exists()) {
            fail(ErrorKind::bad_input, Remedy{Remedy::Action::export_nsys_report, "REPORT"},
                 "{} is an SQLite database, but not an export of an Nsight Systems report: it has no table "
                 "StringIds.",
                 database_.origin());
        }
        read_strings();
        read_devices();
        read_streams();
        read_kernels();
        read_calls();
        read_nvtx();
        read_copies("CUPTI_ACTIVITY_KIND_MEMCPY", "Memcpy");
        read_copies("CUPTI_ACTIVITY_KIND_MEMSET", "Memset");
        if (NsysRows graphs = rows("CUPTI_ACTIVITY_KIND_GRAPH_TRACE"); graphs.next()) {
            profile_.notes.push_back({NoteCode::graph_kernels_missing});
        }
        return std::move(profile_);
    }

private:
    NsysRows rows(const char* table) const { return {database_, table, progress_}; }

    void read_strings() {
        NsysRows table = rows("StringIds");
        const int id = table.required_column("id");
        const int value = table.required_column("value");
        while (table.next()) {
            strings_[table.number(id).value_or(0)] = profile_.texts.id_of(table.text(value));
        }
    }

    [[nodiscard]] std::uint32_t string_of(std::optional<std::int64_t> id) const {
        const auto found = id ? strings_.find(*id) : strings_.end();
        return found == strings_.end() ? 0 : found->second;
    }

    void read_devices() {
        NsysRows gpus = rows("TARGET_INFO_GPU");
        while (gpus.next()) {
            const auto count = [&](const char* name) {
                return static_cast<int>(gpus.count(gpus.column(name), max_sm_count));
            };
            profile_.devices[count("id")] = describe_device(
                gpus.text(gpus.column("name")),
                fmt::format("sm_{}{}", count("computeMajor"), count("computeMinor")), count("smCount"));
        }
        // CUDA_VISIBLE_DEVICES gives each process its own numbers for the machine's GPUs.
        NsysRows seen = rows("TARGET_INFO_CUDA_DEVICE");
        while (seen.next()) {
            if (seen.number(seen.column("gpuId"))) {
                gpu_ids_[{seen.number(seen.column("pid")).value_or(0),
                          seen.count(seen.column("cudaId"), max_sm_count)}] =
                    seen.count(seen.column("gpuId"), max_sm_count);
            }
        }
    }

    [[nodiscard]] std::int64_t gpu_of(std::int64_t process, std::int64_t cuda_id) const {
        const auto found = gpu_ids_.find({process, cuda_id});
        return found == gpu_ids_.end() ? cuda_id : found->second;
    }

    void read_streams() {
        NsysRows table = rows("TARGET_INFO_CUDA_STREAM");
        const int process = table.column("processId");
        const int stream = table.column("streamId");
        const int priority = table.column("priority");
        while (table.next()) {
            // Negative priorities are stored as unsigned 32-bit numbers.
            priorities_[{table.number(process).value_or(0), table.number(stream).value_or(0)}] =
                static_cast<std::int32_t>(table.number(priority).value_or(0));
        }
    }

    void read_kernels() {
        NsysRows table = rows("CUPTI_ACTIVITY_KIND_KERNEL");
        const NsysTimes times(table);
        const NsysShape grid(table, "grid");
        const NsysShape block(table, "block");
        const NsysShape cluster(table, "cluster");
        const int process = table.column("globalPid");
        const int device = table.column("deviceId");
        const int stream = table.column("streamId");
        const int correlation = table.column("correlationId");
        const int name = table.column("demangledName");
        const int short_name = table.column("shortName");
        const int regs = table.column("registersPerThread");
        const int static_smem = table.column("staticSharedMemory");
        const int dynamic_smem = table.column("dynamicSharedMemory");
        const int executed_smem = table.column("sharedMemoryExecuted");
        const int carveout = table.column("sharedMemoryRequestedPercentage");
        while (table.next()) {
            Profile::Kernel& kernel = profile_.kernels.emplace_back();
            kernel.time = times.read();
            kernel.process = nsys_process(table.number(process));
            kernel.device = gpu_of(kernel.process, table.count(device, max_sm_count));
            kernel.stream = table.count(stream, max_imported_number);
            kernel.correlation = table.number(correlation).value_or(Profile::no_id);
            kernel.name = string_of(table.number(name));
            if (kernel.name == 0) {
                kernel.name = string_of(table.number(short_name));
            }
            kernel.grid = grid.read();
            kernel.threads = block.read();
            kernel.cluster = cluster.read().value_or(Dim3{});
            kernel.regs = static_cast<int>(table.count(regs, max_imported_registers));
            kernel.smem_bytes = static_cast<int>(table.count(static_smem, max_imported_smem_bytes) +
                                                 table.count(dynamic_smem, max_imported_smem_bytes));
            kernel.priority = priorities_[{kernel.process, kernel.stream}];
            if (const auto executed = table.count(executed_smem, max_imported_smem_bytes); executed > 0) {
                kernel.smem_config = static_cast<int>(executed);
            }
            if (const auto percent = table.number(carveout); percent >= 0 && percent <= 100) {
                kernel.carveout = static_cast<int>(*percent);
            }
        }
    }

    void read_calls() {
        NsysRows table = rows("CUPTI_ACTIVITY_KIND_RUNTIME");
        const NsysTimes times(table);
        const int thread = table.column("globalTid");
        const int correlation = table.column("correlationId");
        const int name = table.column("nameId");
        while (table.next()) {
            profile_.add_call(profile_.texts[string_of(table.number(name))],
                              {times.read(), nsys_process(table.number(thread)),
                               nsys_thread(table.number(thread)),
                               table.number(correlation).value_or(Profile::no_id)});
        }
    }

    void read_nvtx() {
        NsysRows table = rows("NVTX_EVENTS");
        const NsysTimes times(table);
        const int thread = table.column("globalTid");
        const int text = table.column("text");
        const int text_id = table.column("textId");
        while (table.next()) {
            // Marks, and the names of domains and threads, have no end.
            if (!table.number(times.end)) {
                continue;
            }
            const std::string_view own = table.text(text);
            const NvtxText parts(
                own.empty() ? std::string_view(profile_.texts[string_of(table.number(text_id))]) : own);
            const Profile::Range range{.time = times.read(),
                                       .process = nsys_process(table.number(thread)),
                                       .thread = nsys_thread(table.number(thread)),
                                       .name = profile_.texts.id_of(parts.name),
                                       .input_shapes = profile_.texts.id_of(parts.sizes)};
            if (parts.is_operator) {
                profile_.operators.push_back(range);
            } else {
                profile_.ranges.push_back(range);
            }
        }
    }

    void read_copies(const char* table_name, std::string_view what) {
        // CUPTI's numbers for the kinds of copy.
        static const std::map<std::int64_t, std::string_view> directions{
            {1, " HtoD"}, {2, " DtoH"}, {8, " DtoD"}, {9, " HtoH"}, {10, " PtoP"}};
        NsysRows table = rows(table_name);
        const NsysTimes times(table);
        const int process = table.column("globalPid");
        const int device = table.column("deviceId");
        const int stream = table.column("streamId");
        const int bytes = table.column("bytes");
        const int kind = table.column("copyKind");
        while (table.next()) {
            const auto direction = directions.find(table.number(kind).value_or(0));
            const std::int64_t pid = nsys_process(table.number(process));
            const std::string name =
                fmt::format("{}{}", what, direction == directions.end() ? "" : direction->second);
            profile_.spans.push_back(
                {.kind = Span::Kind::copy,
                 .name = profile_.texts.shared(name),
                 .time = times.read(),
                 .device = static_cast<int>(gpu_of(pid, table.count(device, max_sm_count))),
                 .process = static_cast<int>(pid),
                 .track = table.count(stream, max_imported_number),
                 .bytes = table.count(bytes, max_imported_number)});
        }
    }

    const SqliteReader& database_;
    const Progress& progress_;
    Profile profile_;
    std::unordered_map<std::int64_t, std::uint32_t> strings_;
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> gpu_ids_; ///< By process and CUDA device.
    std::map<std::pair<std::int64_t, std::int64_t>, int> priorities_;       ///< By process and stream.
};

SqliteReader open_database(InputFile& file) {
    if (file.unread_path()) {
        return SqliteReader(*file.unread_path());
    }
    return {file.take_bytes(), file.origin()};
}

} // namespace

bool is_sqlite(InputFile& file) {
    return file.has_signature(std::string_view("SQLite format 3\0", 16));
}

Imported read_nsys_export(InputFile& file, const OpenOptions& /*options*/) {
    Profile profile = NsysReader(open_database(file), file.progress()).read();
    return import_profile(std::move(profile), file.origin(), file.progress());
}

} // namespace smscope
