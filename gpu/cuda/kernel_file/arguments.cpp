// Each buffer among a kernel's arguments exists twice on the GPU: an original, filled once and cached under a
// description of its contents, and a working copy, which is restored from it before every run.

#include "gpu/cuda/kernel_file/arguments.h"

#include "core/base/error.h"

namespace smscope {

void BoundArguments::restore() const {
    for (const ArgumentBuffer& buffer : buffers) {
        buffer.working->copy_from(*buffer.original);
    }
}

std::vector<KernelOutput> BoundArguments::download_outputs() const {
    std::vector<KernelOutput> outputs;
    for (const ArgumentBuffer& buffer : buffers) {
        if (buffer.role.output) {
            std::string bytes(buffer.working->bytes(), '\0');
            buffer.working->download(bytes.data(), bytes.size());
            outputs.push_back({buffer.role, std::move(bytes)});
        }
    }
    return outputs;
}

BoundArguments bind_arguments(Gpu& gpu, const std::vector<std::string>& specs, const Variables& variables,
                              const std::string& owner) {
    BoundArguments bound;
    const auto place = [&](const BufferArgument& role, const BufferFill& fill) {
        const auto upload = [&](const DeviceBuffer& fresh) { fresh.upload(fill.make_elements()); };
        ArgumentBuffer buffer{.role = role};
        buffer.original = &gpu.buffer(fill.description, fill.bytes, upload);
        buffer.working = &gpu.buffer(fmt::format("{} buffer {}", owner, bound.buffers.size()), fill.bytes);
        bound.buffers.push_back(buffer);
        return bytes_of(buffer.working->address());
    };
    for (ArgumentValue& value : lay_out_arguments(specs, variables, place)) {
        if (value.local_bytes > 0) {
            fail(ErrorKind::bad_input, "Only an OpenCL kernel takes local memory as an argument. Give a CUDA "
                                       "kernel's dynamic shared memory as an expression for smem.");
        }
        bound.values.push_back(std::move(value.bytes));
    }
    return bound;
}

} // namespace smscope
