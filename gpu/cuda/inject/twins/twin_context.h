#pragma once

#include "gpu/cuda/inject/collect/collector.h"
#include "gpu/cuda/inject/twins/twin_loader.h"

namespace smscope::inject {

/// A graph's nodes cannot be told a new address for each replay. So each has a slot, in a part of the buffer
/// that is kept for this, and the slots are copied out after every replay. Thread-safe.
class GraphSlots {
public:
    static std::uint64_t reserved_bytes();

    /// It is zero, and is given back with its last owner. Null if there is no room.
    std::shared_ptr<const spool::Region> take(std::uint64_t bytes);
    bool has_headroom();
    /// For a node of a graph of which so many are recorded.
    twin::Room room_for_one_of(std::int64_t nodes);

private:
    std::mutex mutex_;
    spool::Arena arena_{reserved_bytes()};
};

/// For a launch outside a graph.
twin::Room room_for_single_launch();

/// All that the recorder has in one of the program's contexts. It is never destroyed.
struct TwinContext {
    TwinContext(CUcontext context, Collector& context_collector);

    CUcontext handle;
    Collector& collector;
    GraphSlots slots;

    /// Guards the rest, and the context's graphs. It is held while calling CUDA, so nothing that the driver
    /// calls with its own locks held may take it.
    std::mutex mutex;
    KernelTable kernels;
    TwinLoader loader;
};

/// Makes it on first use. Null while it has no collector, and a note says why.
TwinContext* twin_context_of(CUcontext context);
void forget_twin_context(CUcontext context);

} // namespace smscope::inject
