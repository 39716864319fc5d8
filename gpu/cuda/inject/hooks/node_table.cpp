#include "gpu/cuda/inject/hooks/node_table.h"

#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/selection.h"

#include <bit>
#include <unordered_map>

namespace smscope::inject {
namespace {

constexpr const char* handing_over = "handing a graph its buffers";

struct HookedGraph {
    std::uint64_t cell = 0;
    size_t nodes = 0;
};

struct HookedGraphs {
    std::mutex mutex; ///< Never held while calling CUDA.
    std::unordered_map<CUgraphExec, HookedGraph> by_handle;
    std::uint64_t seen = 0;
    std::unordered_map<CUcontext, Sanitizer_StreamHandle> upload_streams;
};

HookedGraph hooked_graph(CUgraphExec handle) {
    auto& graphs = immortal<HookedGraphs>();
    const std::lock_guard lock(graphs.mutex);
    const auto [entry, is_new] =
        graphs.by_handle.try_emplace(handle, HookedGraph{.cell = graphs.seen % hooks::graph_cells});
    graphs.seen += is_new ? 1 : 0;
    return entry->second;
}

Sanitizer_StreamHandle upload_stream_of(CUcontext context) {
    auto& graphs = immortal<HookedGraphs>();
    std::unique_lock lock(graphs.mutex);
    Sanitizer_StreamHandle handle = graphs.upload_streams[context];
    lock.unlock();
    if (handle == nullptr) {
        const InContext inside(context);
        check(sanitizer().sanitizerGetStreamHandle(context, new_urgent_stream(), &handle), handing_over);
        lock.lock();
        graphs.upload_streams[context] = handle;
    }
    return handle;
}

size_t entries_for(size_t expected_nodes) {
    constexpr size_t for_unknown_graph = size_t{1} << 17;
    const size_t most = settings().buffer_bytes / 16 / sizeof(hooks::NodeEntry);
    return std::min(expected_nodes > 0 ? std::bit_ceil(2 * expected_nodes) : for_unknown_graph,
                    std::bit_floor(most));
}

} // namespace

void forget_hooked_graph(CUgraphExec graph) {
    auto& graphs = immortal<HookedGraphs>();
    const std::lock_guard lock(graphs.mutex);
    graphs.by_handle.erase(graph);
}

void forget_upload_stream(CUcontext context) {
    auto& graphs = immortal<HookedGraphs>();
    const std::lock_guard lock(graphs.mutex);
    graphs.upload_streams.erase(context);
}

NodeTable::NodeTable(CUcontext context, Collector& collector, CUgraphExec graph, CUstream stream,
                     Batch& batch)
    : collector_(collector), graph_(graph), upload_stream_(upload_stream_of(context)) {
    const HookedGraph known = hooked_graph(graph);
    cell_ = known.cell;
    expected_nodes_ = known.nodes;

    std::uint64_t table = hooks::record_nothing;
    const size_t entries = entries_for(expected_nodes_);
    const bool is_wanted = immortal<Selection>().is_open();
    if (const auto region = is_wanted ? collector.take(entries * sizeof(hooks::NodeEntry)) : std::nullopt) {
        region_ = *region;
        batch.claims.push_back({.region = region_});
        entries_.resize(entries);
        table = collector.address_of(region_) | std::countr_zero(entries) << hooks::size_shift;
    }
    // A copy from pageable memory has taken its bytes by the time the call returns.
    const CUdeviceptr cell = collector.reserved_address() + cell_ * sizeof table;
    check(driver().cuMemcpyHtoDAsync(cell, &table, sizeof table, stream), handing_over);
}

std::uint64_t NodeTable::shared_argument() const {
    return collector_.reserved_address() | hooks::through_cell | cell_ << hooks::grid_id_shift;
}

void NodeTable::add(std::uint64_t grid_id, std::uint64_t argument) {
    ++nodes_;
    if (argument != hooks::record_nothing) {
        size_t at = grid_id % entries_.size();
        while (entries_[at].key != 0) {
            at = (at + 1) % entries_.size();
        }
        entries_[at] = {.key = grid_id + 1, .argument = argument};
        if (nodes_ > expected_nodes_) {
            upload(at, 1);
        }
    }
    // Every node is announced before the first one runs, so one copy at the last serves them all.
    if (nodes_ == expected_nodes_ && !entries_.empty()) {
        upload(0, entries_.size());
    }
}

void NodeTable::upload(size_t first, size_t count) {
    const CUdeviceptr target = collector_.address_of(region_) + first * sizeof(hooks::NodeEntry);
    check(sanitizer().sanitizerMemcpyHostToDeviceAsync(reinterpret_cast<void*>(target), &entries_[first],
                                                       count * sizeof(hooks::NodeEntry), upload_stream_),
          handing_over);
    check(sanitizer().sanitizerStreamSynchronize(upload_stream_), handing_over);
}

void NodeTable::remember_size() const {
    auto& graphs = immortal<HookedGraphs>();
    const std::lock_guard lock(graphs.mutex);
    graphs.by_handle[graph_].nodes = nodes_;
}

} // namespace smscope::inject
