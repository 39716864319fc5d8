#pragma once

#include "gpu/cuda/inject/collect/collector.h"
#include "gpu/cuda/inject/exchange/hook_records.h"
#include "gpu/cuda/inject/sanitizer/sanitizer.h"

// A graph's nodes all get the same argument for their hooks, so each launch of a graph has a table in which
// a node finds its own. hook_records.h gives the format.
namespace smscope::inject {

/// The cells lie in the part of the buffer that the collector keeps back.
inline constexpr std::uint64_t graph_cell_bytes = hooks::graph_cells * sizeof(std::uint64_t);

void forget_hooked_graph(CUgraphExec graph);
void forget_upload_stream(CUcontext context);

class NodeTable {
public:
    /// At the entry of the launch's call. Claims the table's memory in `batch`.
    NodeTable(CUcontext context, Collector& collector, CUgraphExec graph, CUstream stream, Batch& batch);

    // These come from inside the driver, and call only the Sanitizer API.

    /// What to hand every node.
    [[nodiscard]] std::uint64_t shared_argument() const;
    [[nodiscard]] bool has_room() const { return 2 * (nodes_ + 1) <= entries_.size(); }
    /// Each node must be added, with hooks::record_nothing if it is not recorded.
    void add(std::uint64_t grid_id, std::uint64_t argument);

    /// Once the launch has succeeded, so that the next one's table can be sized to fit.
    void remember_size() const;

private:
    void upload(size_t first, size_t count);

    Collector& collector_;
    CUgraphExec graph_;
    Sanitizer_StreamHandle upload_stream_;
    std::uint64_t cell_ = 0;
    size_t expected_nodes_ = 0; ///< As in its last launch; 0 in its first.
    size_t nodes_ = 0;
    spool::Region region_;
    std::vector<hooks::NodeEntry> entries_; ///< Empty if the graph is not being recorded.
};

} // namespace smscope::inject
