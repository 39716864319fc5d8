#include "core/formats/compiler/readers.h"
#include "core/formats/input/json_reader.h"
#include "core/formats/input/json_text.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/numbers.h"

#include <array>

namespace smscope {
namespace {

std::uint32_t triton_count(JsonValue& value, std::string_view key, int least, int most) {
    return static_cast<std::uint32_t>(value.whole_number(key, least, most));
}

/// Returns the warp size. Before version 3, a target was a list in the order of the later keys.
std::uint32_t read_triton_target(JsonValue& target, CompiledKernel& kernel) {
    std::optional<std::uint32_t> warp_size;
    const auto read = [&](std::string_view key, JsonValue& value) {
        if (key == "backend") {
            kernel.vendor = value.text() == "hip" ? Vendor::amd : Vendor::nvidia;
        } else if (key == "arch") {
            const std::string_view arch = value.text();
            const auto capability = whole_number_in(arch, 0, INT32_MAX);
            kernel.arch =
                capability ? fmt::format("sm_{}", *capability) : std::string(arch.substr(0, arch.find(':')));
        } else if (key == "warp_size") {
            warp_size = triton_count(value, key, 1, 64);
        }
    };
    if (target.is_array()) {
        constexpr std::array keys{"backend", "arch", "warp_size"};
        size_t index = 0;
        target.each_element(
            [&](JsonValue& value) { read(index < keys.size() ? keys.at(index++) : "", value); });
    } else {
        target.each_member(read);
    }
    return warp_size.value_or(kernel.arch.starts_with("gfx9") ? 64 : 32);
}

} // namespace

CompiledKernels read_triton_metadata(std::string_view text, std::string_view origin) {
    if (!looks_like_json(text) || !mentions_key(text, "shared")) {
        return {};
    }
    CompiledKernel kernel{.smem_is_whole = true};
    std::uint32_t warps = 0;
    std::uint32_t warp_size = 32;
    std::uint32_t cluster_blocks = 1;
    JsonReader(std::string(text), std::string(origin), {})
        .root()
        .each_member([&](std::string_view key, JsonValue& value) {
            if (key == "name") {
                kernel.symbol = value.text();
            } else if (key == "target") {
                warp_size = read_triton_target(value, kernel);
            } else if (key == "num_warps") {
                warps = triton_count(value, key, 1, 1024);
            } else if (key == "shared") {
                kernel.smem_bytes = static_cast<int>(triton_count(value, key, 0, max_imported_smem_bytes));
            } else if (key == "num_ctas") {
                cluster_blocks = triton_count(value, key, 1, 1024);
            } else if (key == "cluster_dims") {
                kernel.cluster = parse_extents(value.text());
            }
        });
    if (warps == 0) {
        return {};
    }
    kernel.block = Dim3{warps * warp_size};
    if (kernel.cluster.value_or(Dim3{}).count() <= 1) {
        kernel.cluster = cluster_blocks > 1 ? std::optional(Dim3{cluster_blocks}) : std::nullopt;
    }
    if (warp_size == 64 && kernel.arch.starts_with("gfx1")) {
        kernel.wave = 64;
    }
    return {kernel};
}

} // namespace smscope
