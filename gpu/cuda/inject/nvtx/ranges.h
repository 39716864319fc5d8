#pragma once

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <string>

// Takes NVTX ranges straight from the program, so that they need neither CUPTI nor the Sanitizer API. The
// handle of a domain is its name, and null for the default one.
namespace smscope::inject {

nvtxRangeId_t start_range(const char* domain, const std::string& name);
void end_range(nvtxRangeId_t id);

// These return the range's depth, or -1 if there was none to pop.
int push_range(const char* domain, const std::string& name);
int pop_range(const char* domain);

} // namespace smscope::inject
