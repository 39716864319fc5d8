#include "gpu/agent/backend.h"

namespace smscope {

std::unique_ptr<Backend> make_cuda_backend() {
    return nullptr;
}

} // namespace smscope
