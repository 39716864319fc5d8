#include "gpu/record/process_log.h"

#include "core/base/file.h"
#include "core/base/math.h"

#include <algorithm>
#include <cstring>

namespace smscope {
namespace {

/// Calls `use` with the entry and its text, if `bytes` hold one of that kind.
template <typename Entry, typename Use>
void if_entry(spool::Kind kind, std::string_view bytes, const Use& use) {
    if (kind == Entry::kind && bytes.size() >= sizeof(Entry)) {
        Entry entry;
        std::memcpy(&entry, bytes.data(), sizeof entry);
        use(Named<Entry>{entry, std::string(bytes.substr(sizeof entry))});
    }
}

} // namespace

ProcessLog parse_process_log(std::string_view bytes) {
    using namespace spool;
    ProcessLog log;
    std::unordered_map<std::uint64_t, size_t> open_ranges;
    for (EntryHeader header; bytes.size() >= sizeof header;) {
        std::memcpy(&header, bytes.data(), sizeof header);
        bytes.remove_prefix(sizeof header);
        if (header.kind == Kind::none || header.bytes > bytes.size()) {
            break;
        }
        const Kind kind = header.kind;
        const std::string_view entry = bytes.substr(0, header.bytes);
        bytes.remove_prefix(std::min(bytes.size(), round_up<size_t>(header.bytes, 8)));

        if_entry<Process>(kind, entry, [&](const auto& process) { log.process = process; });
        if_entry<Gpu>(kind, entry, [&](const auto& gpu) { log.gpus[gpu.ordinal] = gpu; });
        if_entry<Name>(kind, entry, [&](const auto& name) { log.symbols[name.id] = name.name; });
        if_entry<spool::Launch>(kind, entry, [&](const auto& launch) { log.launches.push_back(launch); });
        if_entry<Drained>(kind, entry, [&](const auto& drained) { log.drained[drained.launch] = drained; });
        if_entry<Clock>(kind, entry, [&](const auto& clock) { log.clocks.push_back(clock); });
        if_entry<Call>(kind, entry, [&](const auto& call) { log.calls[call.id] = call; });
        if_entry<Copy>(kind, entry, [&](const auto& copy) { log.copies.push_back(copy); });
        if_entry<Profiling>(kind, entry, [&](const auto& profiling) { log.profiling.push_back(profiling); });
        if_entry<NoteEntry>(kind, entry,
                            [&](const auto& note) { log.notes.push_back({note.code, {note.name}}); });
        if_entry<RangeStart>(kind, entry, [&](const auto& start) {
            open_ranges[start.id] = log.ranges.size();
            log.ranges.push_back({start, std::nullopt});
        });
        if_entry<RangeEnd>(kind, entry, [&](const auto& end) {
            if (const auto open = open_ranges.extract(end.id)) {
                log.ranges[open.mapped()].end_ns = end.host_ns;
            }
        });
    }
    std::ranges::stable_sort(log.clocks, {}, &Clock::host_ns);
    return log;
}

std::vector<ProcessLog> read_spool(const std::filesystem::path& folder) {
    std::vector<ProcessLog> logs;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
        if (std::filesystem::path path = file.path(); path.extension() == spool::events_extension) {
            logs.push_back(parse_process_log(read_file(path)));
            logs.back().blocks_file = path.replace_extension(spool::blocks_extension);
        }
    }
    std::ranges::sort(logs, {}, [](const ProcessLog& log) { return log.process.started_ns; });
    return logs;
}

} // namespace smscope
