#include "core/formats/profile/nsys.h"

#include "core/base/note_codes.h"
#include "core/base/text.h"
#include "core/device/catalogue.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/numbers.h"
#include "core/trace/nvtx_text.h"

#include <array>
#include <set>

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

    [[nodiscard]] TimeRange read() const { return rows.checked_time(rows.number(start), rows.number(end)); }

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

/// By ENUM_CUDA_MEM_KIND.
MemoryKind nsys_memory(std::optional<std::int64_t> kind) {
    using enum MemoryKind;
    constexpr std::array kinds{pageable, pinned, device, array, managed, device, managed};
    return kind >= 0 && kind < std::ssize(kinds) ? kinds.at(static_cast<size_t>(*kind)) : unknown;
}

/// By ENUM_CUDA_MEMCPY_OPER. An array is in the device's memory, and the last three are migrations.
CopyRoute nsys_route(std::int64_t copy_kind, MemoryKind from, MemoryKind to) {
    using enum CopyDirection;
    constexpr std::array directions{unknown,   to_device, to_host,   to_device, to_host,
                                    on_device, on_device, on_device, on_device, on_host,
                                    to_peer,   to_device, to_host,   on_device};
    constexpr std::int64_t first_migration = 11;
    if (copy_kind < 0 || copy_kind >= std::ssize(directions)) {
        return {unknown, from, to};
    }
    const CopyDirection direction = directions.at(static_cast<size_t>(copy_kind));
    if (copy_kind >= first_migration) {
        return {direction, MemoryKind::managed, MemoryKind::managed};
    }
    return {direction, from, to};
}

class NsysReader {
public:
    explicit NsysReader(const SqliteReader& database) : database_(database) {}

    Profile read() {
        profile_.how_to_record = "Record with CUDA tracing on: nsys profile -t cuda,nvtx.";
        read_strings();
        read_devices();
        read_contexts();
        read_streams();
        read_kernels();
        narrow_sliced_gpus();
        read_calls();
        read_nvtx();
        read_copies("CUPTI_ACTIVITY_KIND_MEMCPY");
        read_copies("CUPTI_ACTIVITY_KIND_MEMSET");
        read_stream_waits();
        if (NsysRows graphs = rows("CUPTI_ACTIVITY_KIND_GRAPH_TRACE"); graphs.next()) {
            profile_.notes.push_back({NoteCode::graph_kernels_missing});
            profile_.how_to_record = "Its graphs were traced whole: record with --cuda-graph-trace=node.";
        }
        return std::move(profile_);
    }

private:
    using InProcess = std::pair<std::int64_t, std::int64_t>; ///< A process, and an id that is its own.

    NsysRows rows(const char* table) const { return {database_, table}; }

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
            const int major = count("computeMajor");
            const std::string arch = major > 0 ? fmt::format("sm_{}{}", major, count("computeMinor")) : "";
            profile_.devices[count("id")] =
                describe_device(gpus.text(gpus.column("name")), arch, count("smCount"));
        }
        // CUDA_VISIBLE_DEVICES gives each process its own numbers for the machine's GPUs.
        NsysRows seen = rows("TARGET_INFO_CUDA_DEVICE");
        while (seen.next()) {
            const InProcess device(seen.number(seen.column("pid")).value_or(0),
                                   seen.count(seen.column("cudaId"), max_sm_count));
            if (seen.number(seen.column("gpuId"))) {
                gpu_ids_[device] = seen.count(seen.column("gpuId"), max_sm_count);
            }
            process_sms_[{device.first, gpu_of(device.first, device.second)}] =
                static_cast<int>(seen.count(seen.column("numMultiprocessors"), max_sm_count));
        }
    }

    void read_contexts() {
        NsysRows table = rows("TARGET_INFO_CUDA_CONTEXT_INFO");
        while (table.next()) {
            const InProcess context(table.number(table.column("processId")).value_or(0),
                                    table.number(table.column("contextId")).value_or(0));
            context_sms_[context] =
                static_cast<int>(table.count(table.column("numMultiprocessors"), max_sm_count));
        }
    }

    /// The fewest that its contexts and its process allow; 0 for all of the GPU's.
    int sms_available_to(const Profile::Kernel& kernel, std::int64_t context, std::int64_t green_context) {
        const auto gpu = profile_.devices.find(kernel.device);
        const int all =
            gpu != profile_.devices.end() && gpu->second.sm_count > 0 ? gpu->second.sm_count : INT32_MAX;
        int fewest = all;
        for (const int sms :
             {process_sms_[{kernel.process, kernel.device}], context_sms_[{kernel.process, context}],
              context_sms_[{kernel.process, green_context}]}) {
            fewest = sms > 0 ? std::min(fewest, sms) : fewest;
        }
        return fewest < all ? fewest : 0;
    }

    /// Where one process had a slice of a GPU, the rest was never its to fill, and is left out.
    void narrow_sliced_gpus() {
        std::map<std::int64_t, std::set<std::int64_t>> users;
        for (const Profile::Kernel& kernel : profile_.kernels) {
            users[kernel.device].insert(kernel.process);
        }
        for (auto& [id, device] : profile_.devices) {
            const int slice = users[id].size() == 1 ? process_sms_[{*users[id].begin(), id}] : 0;
            if (slice > 0 && slice < device.sm_count) {
                add_once(profile_.notes, {NoteCode::gpu_is_a_slice, {slice, device.sm_count}});
                device = with_sm_count(device, slice);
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
        const int context = table.column("contextId");
        const int green_context = table.column("greenContextId");
        const int max_clusters = table.column("maxActiveClusters");
        while (table.next()) {
            if (profile_.count_if_unfinished(
                    {table.number(times.start).value_or(-1), table.number(times.end).value_or(-1)})) {
                continue;
            }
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
            kernel.cluster = cluster.read().value_or(Dim3{});
            kernel.max_clusters = static_cast<int>(table.count(max_clusters, INT32_MAX));
            kernel.priority = priorities_[{kernel.process, kernel.stream}];
            kernel.sms_available = sms_available_to(kernel, table.number(context).value_or(Profile::no_id),
                                                    table.number(green_context).value_or(Profile::no_id));
            const auto threads = block.read();
            if (!threads) {
                continue;
            }
            BlockShape& shape = kernel.shape.emplace();
            shape.threads = *threads;
            shape.regs = static_cast<int>(table.count(regs, max_imported_registers));
            shape.smem_bytes = static_cast<int>(table.count(static_smem, max_imported_smem_bytes) +
                                                table.count(dynamic_smem, max_imported_smem_bytes));
            if (const auto executed = table.count(executed_smem, max_imported_smem_bytes); executed > 0) {
                shape.smem_config = static_cast<int>(executed);
            }
            if (const auto percent = table.number(carveout); percent >= 0 && percent <= 100) {
                shape.carveout = static_cast<int>(*percent);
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

    void read_copies(const char* table_name) {
        NsysRows table = rows(table_name);
        const NsysTimes times(table);
        const int process = table.column("globalPid");
        const int device = table.column("deviceId");
        const int stream = table.column("streamId");
        const int correlation = table.column("correlationId");
        const int bytes = table.column("bytes");
        const int kind = table.column("copyKind");
        const int from = table.column("srcKind");
        const int to = table.column("dstKind");
        const int filled = table.column("memKind");
        const bool is_memset = std::string_view(table_name).ends_with("MEMSET");
        while (table.next()) {
            Profile::Copy& copy = profile_.copies.emplace_back();
            copy.time = times.read();
            copy.process = nsys_process(table.number(process));
            copy.device = gpu_of(copy.process, table.count(device, max_sm_count));
            copy.stream = table.count(stream, max_imported_number);
            copy.correlation = table.number(correlation).value_or(Profile::no_id);
            copy.bytes = table.count(bytes, max_imported_number);
            if (is_memset) {
                copy.route = {.direction = CopyDirection::fill, .to = nsys_memory(table.number(filled))};
            } else {
                copy.route = nsys_route(table.number(kind).value_or(0), nsys_memory(table.number(from)),
                                        nsys_memory(table.number(to)));
            }
        }
    }

    /// A wait names an event, which may be recorded many times. Correlation ids count a process's calls, so
    /// the wait is for the last record with a lower one.
    void read_stream_waits() {
        std::map<InProcess, std::map<std::int64_t, std::int64_t>> streams; // By event, and by correlation id.
        const auto value = [](const NsysRows& table, const char* name) {
            return table.number(table.column(name)).value_or(Profile::no_id);
        };
        const auto event_of = [&](const NsysRows& table) {
            return InProcess(nsys_process(table.number(table.column("globalPid"))), value(table, "eventId"));
        };
        NsysRows records = rows("CUPTI_ACTIVITY_KIND_CUDA_EVENT");
        while (records.next()) {
            streams[event_of(records)][value(records, "correlationId")] = value(records, "streamId");
        }
        constexpr std::int64_t stream_waits_for_event = 2;
        NsysRows syncs = rows("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION");
        while (!streams.empty() && syncs.next()) {
            const auto event = streams.find(event_of(syncs));
            if (value(syncs, "syncType") != stream_waits_for_event || event == streams.end()) {
                continue;
            }
            const std::int64_t correlation = value(syncs, "correlationId");
            if (const auto later = event->second.lower_bound(correlation); later != event->second.begin()) {
                profile_.stream_waits.push_back({.process = event->first.first,
                                                 .stream = value(syncs, "streamId"),
                                                 .correlation = correlation,
                                                 .on_stream = std::prev(later)->second,
                                                 .record_correlation = std::prev(later)->first});
            }
        }
    }

    const SqliteReader& database_;
    Profile profile_;
    std::unordered_map<std::int64_t, std::uint32_t> strings_;
    std::map<InProcess, std::int64_t> gpu_ids_; ///< By CUDA device.
    std::map<InProcess, int> process_sms_;      ///< By GPU; 0 if unknown.
    std::map<InProcess, int> context_sms_;      ///< By context; 0 if unknown.
    std::map<InProcess, int> priorities_;       ///< By stream.
};

} // namespace

Profile read_nsys_export(const SqliteReader& database) {
    return NsysReader(database).read();
}

} // namespace smscope
