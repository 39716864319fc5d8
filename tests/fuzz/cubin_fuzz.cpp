#include "gpu/cuda/twin/twin.h"

#include <cstdlib>

/// Any bytes give twins or refusals. A twin is itself a cubin of its kernel, and any bytes decode as its
/// records.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
    using namespace smscope::twin;
    const auto bytes = std::as_bytes(std::span(data, size));
    const std::variant<Cubin, Refusal> read = Cubin::read(bytes);
    const Cubin* cubin = std::get_if<Cubin>(&read);
    if (cubin == nullptr) {
        return 0;
    }
    for (const std::string_view kernel : cubin->kernels()) {
        for (const Depth depth : {Depth::blocks, Depth::loops}) {
            const Options options{.depth = depth,
                                  .stamp_budget = 5,
                                  .address_of = [](const std::string& name) { return name.size() << 32; },
                                  .copies_constants = true};
            const std::variant<Twin, Refusal> made = cubin->make_twin(kernel, options);
            if (const Twin* twin = std::get_if<Twin>(&made)) {
                const std::variant<Cubin, Refusal> again = Cubin::read(twin->image);
                if (!std::holds_alternative<Cubin>(again) || !std::get<Cubin>(again).has_kernel(kernel)) {
                    std::abort();
                }
                static_cast<void>(decode(twin->layout({1000, 1, 1}, {64, 1, 1}), bytes, 0));
            }
        }
    }
    return 0;
}
