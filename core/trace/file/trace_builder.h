#pragma once

#include "core/trace/file/tables.h"

namespace smscope {

/// Fails unless a file may hold the launch. The writer asks too, so that it writes nothing that would not
/// open.
void check_launch(const LaunchTrace& launch, StoredCounts stored);

/// Puts a trace together from the rows of a file of any version. A row that cannot be right is refused, and
/// leaves the trace as it was.
class TraceBuilder {
public:
    /// For the metadata, which comes first.
    Trace& trace() { return trace_; }
    /// A hint, which saves moving the rows as they grow.
    void expect(size_t launches, size_t spans);

    void add(LaunchTrace launch, StoredCounts stored);
    void add(Span span);
    void add(const HostRecord& record);
    void add(const EventWait& wait);
    void add(const RecordRun& run);
    void add_pause(TimeRange pause);

    /// Counts as dropped whatever the launches announced and did not get, and returns how many blocks that
    /// is.
    std::int64_t settle();

private:
    void check_owner(std::optional<int> device, int process) const;
    template <typename Record>
    void make_room(std::vector<Record>& records, size_t count);

    Trace trace_;
    std::vector<StoredCounts> announced_; ///< For each launch.
    HostBuilder host_;
    size_t records_ = 0;
    size_t reserved_records_ = 0;
};

} // namespace smscope
