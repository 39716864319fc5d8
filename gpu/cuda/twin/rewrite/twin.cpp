#include "gpu/cuda/twin/twin.h"

#include "gpu/cuda/twin/rewrite/phase_reads.h"
#include "gpu/cuda/twin/rewrite/rewrite.h"

#include <algorithm>
#include <cstring>

namespace smscope::twin {
namespace {

/// Whatever goes wrong, the caller's program must go on with its own kernel.
template <class Make>
auto or_refusal(const Make& make) -> std::variant<decltype(make()), Refusal> {
    try {
        return make();
    } catch (const Refusal& refusal) {
        return refusal;
    } catch (const std::exception& error) {
        return Refusal{Reason::malformed_cubin, error.what()};
    }
}

std::uint8_t rank_of(const Extent& extent) {
    if (extent[2] > 1) {
        return 3;
    }
    return extent[1] > 1 ? 2 : 1;
}

} // namespace

Ranks ranks_of(const Extent& grid, const Extent& block) {
    return {.grid = rank_of(grid), .block = rank_of(block)};
}

std::string Site::name() const {
    if (kind == IntervalKind::dependency_wait) {
        return "dependency wait";
    }
    return file.empty() ? "loop at " + hex(code_offset) : file + ":" + std::to_string(line);
}

RecordLayout Twin::layout(const Extent& grid, const Extent& block, Room room) const {
    constexpr unsigned warp_threads = 32;
    RecordLayout made{.blocks = std::uint64_t{grid[0]} * grid[1] * grid[2],
                      .warps_per_block = (block[0] * block[1] * block[2] + warp_threads - 1) / warp_threads,
                      .stamp_budget = stamp_budget,
                      .depth = depth};
    if (has_phases) {
        made.phases = phase_log_for(made.blocks, made.warps_per_block, room);
    }
    return made;
}

bool has_phases(std::span<const std::byte> image) {
    if (memmem(image.data(), image.size(), phase_log_symbol.data(), phase_log_symbol.size()) == nullptr) {
        return false;
    }
    const auto answer = or_refusal([&] {
        const Module module(image);
        return PhaseReads(module, find_architecture(module.architecture())).are_in_any_kernel();
    });
    return std::holds_alternative<bool>(answer) && std::get<bool>(answer);
}

std::variant<Cubin, Refusal> Cubin::read(std::span<const std::byte> image) {
    return or_refusal([&] { return Cubin(std::make_shared<const Module>(image)); });
}

int Cubin::architecture() const {
    return module_->architecture();
}

std::vector<std::string_view> Cubin::kernels() const {
    std::vector<std::string_view> names;
    for (const auto& [name, symbol] : module_->kernels()) {
        names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
}

bool Cubin::has_kernel(std::string_view name) const {
    return module_->kernels().contains(name);
}

std::variant<Twin, Refusal> Cubin::make_twin(std::string_view kernel, const Options& options) const {
    return or_refusal([&] {
        if (!has_kernel(kernel)) {
            refuse(Reason::no_such_kernel, kernel);
        }
        return rewrite(*module_, module_->kernels().at(kernel), options);
    });
}

} // namespace smscope::twin
