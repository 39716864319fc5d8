#pragma once

#include "core/trace/file/chunk.h"
#include "core/trace/file/trace_builder.h"

namespace smscope {

/// Reads the chunks that only format 1.0 has: launches and spans as JSON, and blocks in columns known by
/// position.
class Version1Reader {
public:
    /// Passes over any other chunk. It must be given the metadata too.
    void read(const Chunk& chunk, TraceBuilder& builder);

private:
    TextPool texts_;
    bool has_simds_ = false;
};

} // namespace smscope
