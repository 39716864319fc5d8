#include "gpu/cuda/inject/session/own_memsets.h"

#include "gpu/cuda/inject/session/driver.h"
#include "gpu/cuda/inject/session/session.h"

#include <set>

namespace smscope::inject {
namespace {

struct OwnMemsets {
    std::mutex mutex;
    std::multiset<std::uint64_t> sizes;
};

} // namespace

CUresult zero_async(CUdeviceptr address, std::uint64_t bytes, CUstream stream) {
    if (settings().copies) {
        auto& own = immortal<OwnMemsets>();
        const std::lock_guard lock(own.mutex);
        own.sizes.insert(bytes);
    }
    return driver().cuMemsetD8Async(address, 0, bytes, stream);
}

bool was_own_memset(std::uint64_t bytes) {
    auto& own = immortal<OwnMemsets>();
    const std::lock_guard lock(own.mutex);
    return !own.sizes.extract(bytes).empty();
}

} // namespace smscope::inject
