#pragma once

#include "core/client/agent_link.h"
#include "core/trace/trace_file.h"

namespace smscope {

/// Puts a request's trace frames together. Of a damaged file we open what is left, but a trace that was
/// damaged on its way fails the link: it would pass for a result, and replace a good one.
class IncomingTrace {
public:
    explicit IncomingTrace(AgentLink& link) : link_(link) {}

    void take(const Frame& frame);
    Trace finish();

private:
    AgentLink& link_;
    TraceDecoder decoder_{"The agent's trace"};
};

} // namespace smscope
