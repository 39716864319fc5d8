#pragma once

#include "gpu/cuda/inject/blocks/collector.h"
#include "gpu/cuda/inject/blocks/kernel_list.h"
#include "gpu/record/spool/hook_records.h"

namespace smscope::inject {

/// A launch as the program's call describes it. For a graph, only it and the stream are set.
struct LaunchRequest {
    CUstream stream = nullptr;
    CUfunction function = nullptr;
    std::int64_t blocks = 0;
    std::int64_t threads = 0;
    int dynamic_smem = 0;
    CUgraphExec graph = nullptr;
};

/// The host's copy of the table that one launch of a graph reads.
struct NodeTable {
    spool::Region region;
    std::vector<spool::NodeEntry> entries;          ///< Empty if the graph is not being recorded.
    std::uint64_t argument = spool::record_nothing; ///< For the hooks.
    size_t expected_nodes = 0;                      ///< As in its last launch; 0 in its first.
    size_t nodes = 0;
};

/// One call of the program's that launches a kernel or a graph, from its entry to its return.
struct HostCall {
    CUcontext context = nullptr;
    LaunchRequest request;
    std::int64_t host_ns = 0;
    bool in_a_rush = false;         ///< It closely follows the thread's last, so that microseconds count.
    Collector* collector = nullptr; ///< Null if the context has no buffer.
    std::shared_ptr<Kernel> kernel; ///< Under `auto`, if the request's function was launched before.
    Sanitizer_StreamHandle stream = nullptr; ///< Unlike the request's, one for each stream.
    Batch batch;
    std::vector<std::pair<spool::Launch, std::shared_ptr<Kernel>>> launches;
    NodeTable table;
};

/// Gives each launch its part of the GPU buffer. Thread-safe.
class BlockRecorder {
public:
    Patcher patcher;
    KernelList kernels{patcher};

    // Called at the entry to a driver function or its return, where any CUDA call is safe.
    HostCall begin_call(CUcontext context, const LaunchRequest& request);
    void end_call(HostCall& call, bool succeeded);
    /// Before a graph is instantiated or updated: settles its modules' hooks for good.
    void prepare_graph(CUcontext context, CUgraph graph);

    // Called from inside the driver, which may hold its locks. These call only the Sanitizer API.
    void on_launch(HostCall& call, const Sanitizer_LaunchData& launch);
    void on_graph_node(HostCall& call, const Sanitizer_LaunchData& launch);
    void on_graph_destroy(CUgraphExec graph);
    void on_stream_destroy() { ++streams_destroyed_; }
    void on_context_destroy(CUcontext context);

    /// Logs what is known of the call's launches without asking the driver.
    void log(HostCall& call);
    std::vector<Collector*> collectors();

private:
    struct KnownGraph {
        std::uint64_t cell = 0;
        size_t nodes = 0;
    };
    struct StreamFacts {
        unsigned long long id = 0;
        int priority = 0;
    };

    Collector* collector_of(CUcontext context);
    void prepare_launch(HostCall& call);
    /// Returns the hooks' argument, less the grid's id.
    std::uint64_t claim(HostCall& call, const Sanitizer_LaunchData& data,
                        const std::shared_ptr<Kernel>& kernel);
    /// Sets the launch's hooks and the length of its records.
    void make_room(HostCall& call, spool::Launch& launch, Kernel& kernel);
    void open_table(HostCall& call);
    StreamFacts facts_of(Sanitizer_StreamHandle handle, CUstream stream);
    void describe(HostCall& call, const StreamFacts& stream);

    std::mutex setting_up_;
    std::mutex mutex_; ///< Never held while calling CUDA.
    std::unordered_map<CUcontext, Collector*> collectors_;
    std::unordered_map<CUgraphExec, KnownGraph> graphs_;
    std::uint64_t graphs_seen_ = 0;
    std::atomic<std::uint64_t> last_id_ = 0;
    std::atomic<std::int64_t> blocks_ = 0;
    std::atomic<std::int64_t> streams_destroyed_ = 0;
};

} // namespace smscope::inject
