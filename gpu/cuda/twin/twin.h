#pragma once

// Makes a kernel's twin: a cubin of that kernel alone, with stubs that record when and where it runs.
// docs/twins.md explains how. Nothing here calls CUDA or keeps state, so any thread may call it.
//
// To run a twin in its original's place:
//  1. Load Twin::image in the original's context, and look up the kernel under the original's name.
//  2. Give it every function attribute that the program has set on the original.
//  3. If it has Twin::constants, copy them before each launch.
//  4. Launch it with the original's parameters and then an AddedParameter.
// A twin holds addresses inside its original's module, so it serves that one module, while it is loaded.

#include "gpu/cuda/twin/refusal.h"
#include "gpu/cuda/twin/room.h"

#include <array>
#include <compare>
#include <functional>
#include <memory>
#include <optional>
#include <variant>

namespace smscope::twin {

/// How many of x, y and z a launch uses. A twin serves every launch of its own ranks or lower ones, and
/// costs less the lower they are.
struct Ranks {
    std::uint8_t grid = 3;
    std::uint8_t block = 3;

    [[nodiscard]] bool serves(Ranks launch) const { return launch.grid <= grid && launch.block <= block; }
    auto operator<=>(const Ranks&) const = default;
};
using Extent = std::array<std::uint32_t, 3>;
[[nodiscard]] Ranks ranks_of(const Extent& grid, const Extent& block);

struct Options {
    Depth depth = Depth::blocks;
    Ranks ranks;
    /// At the depth of loops, the inner stamps that a warp keeps. A turn takes one, leaving a loop one
    /// and a wait two.
    std::uint32_t stamp_budget = full_stamp_budget;
    /// The device address of a __device__ or __constant__ variable in the original's module, as
    /// cuModuleGetGlobal gives it, or nothing. It is asked only about kernels that use such data.
    std::function<std::optional<std::uint64_t>(const std::string& name)> address_of;
    /// Whether the caller will copy Twin::constants. If not, a kernel that reads any is refused.
    bool copies_constants = false;
};

/// A parameter's place in a packed parameter buffer.
struct Parameter {
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;

    bool operator==(const Parameter&) const = default;
};

/// A twin cannot share its original's __constant__ bank. Before every launch, and in that launch's stream
/// or branch, these bytes must be copied from `source` to the twin's variable `constants_symbol`.
struct ConstantCopy {
    std::uint64_t source = 0;
    std::uint32_t bytes = 0;
};
inline constexpr const char* constants_symbol = "smscope_constants";

/// A loop or a wait that a twin stamps.
struct Site {
    IntervalKind kind = IntervalKind::turn;
    std::uint32_t code_offset = 0; ///< Of its first instruction in the original, in bytes.
    std::string file;              ///< Empty if the cubin has no line information.
    std::uint32_t line = 0;

    /// For people: "gemm.cu:41", or else "loop at 0x1a0".
    [[nodiscard]] std::string name() const;
};

struct Twin {
    std::vector<std::byte> image;
    std::vector<Parameter> parameters; ///< The original's, in order.
    Parameter added;                   ///< The AddedParameter, which ends the packed buffer.
    std::optional<ConstantCopy> constants;

    Depth depth = Depth::blocks;
    std::uint32_t stamp_budget = 0; ///< 0 if there are no sites.
    std::vector<Site> sites;
    std::uint32_t sites_left_out = 0; ///< Loops and waits that could not be stamped safely.
    bool has_phases = false;

    /// Registers per thread. They grow only so far that as many of the kernel's blocks fit an SM as before.
    std::uint32_t original_registers = 0;
    std::uint32_t registers = 0;

    /// `room` sizes the log of its phases.
    [[nodiscard]] RecordLayout layout(const Extent& grid, const Extent& block, Room room = {}) const;
};

/// Whether a kernel of this cubin has phases. Quick for one that cannot have any.
[[nodiscard]] bool has_phases(std::span<const std::byte> image);

class Module;

/// An index of a cubin, cheap to copy. The cubin's bytes must outlive it.
class Cubin {
public:
    /// Takes time in proportion to the number of sections and symbols, not to the size of the code.
    [[nodiscard]] static std::variant<Cubin, Refusal> read(std::span<const std::byte> image);

    /// 90 for sm_90 and sm_90a.
    [[nodiscard]] int architecture() const;
    /// Mangled names, which point into the cubin's bytes.
    [[nodiscard]] std::vector<std::string_view> kernels() const;
    [[nodiscard]] bool has_kernel(std::string_view name) const;

    [[nodiscard]] std::variant<Twin, Refusal> make_twin(std::string_view kernel,
                                                        const Options& options) const;

private:
    explicit Cubin(std::shared_ptr<const Module> module) : module_(std::move(module)) {}

    std::shared_ptr<const Module> module_;
};

} // namespace smscope::twin
