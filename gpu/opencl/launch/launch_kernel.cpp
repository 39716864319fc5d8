#include "gpu/opencl/launch/launch_kernel.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "gpu/opencl/probe/rewrite.h"

#include <algorithm>

namespace smscope::opencl {
namespace {

/// Without its place, since the additions have moved the lines.
std::string_view first_error_in(std::string_view log) {
    const size_t error = log.find("error: ");
    const std::string_view rest = error == std::string_view::npos ? log : log.substr(error);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    return trim(line.substr(line.rfind(':') + 1));
}

} // namespace

const Program& built_program(Context& context, const std::string& source, int register_cap,
                             std::string_view origin) {
    const Program& program = context.program(source, register_cap);
    if (!program.is_built()) {
        fail(ErrorKind::bad_input, "{} does not compile:\n{:.4000}", origin, program.log());
    }
    return program;
}

LaunchKernel::LaunchKernel(OpenedDevice& opened, Launch resolved, std::string source, std::string name,
                           const std::vector<Argument>& arguments)
    : opened_(opened), launch_(std::move(resolved)), source_(std::move(source)), name_(std::move(name)) {
    plain_.emplace(built_program(opened_.context, source_, launch_.block.regs, name_), name_);
    const Dim3 block = launch_.block.threads;
    if (const std::optional<Dim3> exact = plain_->required_block(); exact && exact != block) {
        fail(ErrorKind::does_not_fit, "{} was compiled for a work-group of exactly {}, not {}.", name_,
             to_string(*exact), to_string(block));
    }
    compiled_.shape = {.threads = block, .barriers = std::min(launch_.block.barriers, 1)};
    pad(arguments);
    if (opened_.probe) {
        if (std::optional<Kernel> probed = build(true, why_not_probed_)) {
            probed_.emplace(std::move(*probed));
        }
    }
    take_registers();
}

std::optional<Kernel> LaunchKernel::build(bool with_probe, std::string& problem) {
    const auto rewritten =
        rewrite_kernel(source_, name_, {.padding = padding_bytes_ > 0, .probe = with_probe});
    if (!rewritten) {
        problem =
            fmt::format("The definition of {} is made by a macro, so nothing can be added to it.", name_);
        return std::nullopt;
    }
    const Program& program = opened_.context.program(*rewritten, launch_.block.regs);
    if (!program.is_built()) {
        problem = fmt::format("{} does not compile with the additions, as when another kernel calls it ({}).",
                              name_, first_error_in(program.log()));
        return std::nullopt;
    }
    return Kernel(program, name_);
}

/// The knob is the total, and only pads.
void LaunchKernel::pad(const std::vector<Argument>& arguments) {
    const std::int64_t wanted = launch_.block.smem_bytes;
    std::int64_t total = plain_->local_bytes();
    for (const Argument& argument : arguments) {
        total += static_cast<std::int64_t>(argument.local_bytes);
    }
    if (wanted > total) {
        padding_bytes_ = static_cast<size_t>(wanted - total);
        std::string problem;
        std::optional<Kernel> padded = build(false, problem);
        if (!padded) {
            fail(ErrorKind::bad_input, "The local memory cannot be padded. {}", problem);
        }
        plain_.emplace(std::move(*padded));
        // A driver may align the arguments, and a byte too many can cost a resident work-group.
        prepare(arguments, nullptr);
        const std::int64_t excess = plain_->local_bytes() - wanted;
        if (excess > 0 && static_cast<size_t>(excess) < padding_bytes_) {
            padding_bytes_ -= static_cast<size_t>(excess);
        }
        total = wanted;
    }
    // Not every driver counts the arguments.
    if (total <= opened_.device.arch.max_smem_per_block) {
        prepare(arguments, nullptr);
        total = std::max(total, plain_->local_bytes());
    }
    compiled_.shape.smem_bytes = static_cast<int>(std::min<std::int64_t>(total, INT32_MAX));
}

void LaunchKernel::take_registers() {
    const std::optional<KernelRegisters> used = (probed_ ? probed_ : plain_)->registers();
    if (!used) {
        return;
    }
    compiled_.shape.regs = used->regs;
    compiled_.shape.sgprs = used->sgprs;
    if (opened_.device.arch.has_wgp) {
        compiled_.shape.wave = used->wave;
    }
    if (!is_spin(launch_) && opened_.device.arch.known()) {
        compiled_.local_bytes = used->stack_bytes;
        compiled_.unprobed_regs = plain_->registers().value_or(*used).regs;
    }
}

void LaunchKernel::prepare(std::vector<Argument> arguments, const Buffer* records) {
    if (padding_bytes_ > 0) {
        arguments.push_back({.local_bytes = padding_bytes_});
    }
    if (records != nullptr) {
        arguments.push_back(Argument::of(records->handle()));
    }
    prepared_ = records != nullptr ? &probed_.value() : &plain_.value();
    prepared_->set_arguments(arguments);
}

Owned<cl_event> LaunchKernel::enqueue(int stream) const {
    return prepared_->enqueue(opened_.context.queue(stream), *launch_.grid, launch_.block.threads);
}

} // namespace smscope::opencl
