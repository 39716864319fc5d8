#include "gpu/opencl/probe/dialect.h"

#include "core/base/text.h"

#include <fmt/core.h>

namespace smscope::embedded {
std::string_view opencl_probe();
}

namespace smscope::opencl {
namespace {

/// The number after `prefix` in a name, without its last digits: the 9 of "gfx90a".
std::optional<int> generation_of(std::string_view name, std::string_view prefix, size_t last_digits) {
    if (!name.starts_with(prefix) || name.size() <= prefix.size() + last_digits) {
        return std::nullopt;
    }
    const auto number = parse_number(name.substr(prefix.size(), name.size() - prefix.size() - last_digits));
    return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

Dialect nvidia_dialect(std::string_view name) {
    return {.name = "NVIDIA",
            .defines = fmt::format("#define SMSCOPE_NVIDIA {}\n", generation_of(name, "sm_", 0).value_or(0)),
            .fields = {{"SM ", 0, 12}},
            .nominal_mhz = 1000};
}

std::optional<Dialect> amd_dialect(std::string_view name) {
    const std::optional<int> generation = generation_of(name, "gfx", 2);
    if (!generation) {
        return std::nullopt;
    }
    // Before gfx8 there is only the shader's own clock.
    Dialect dialect{.defines = fmt::format("#define SMSCOPE_GFX {}\n", *generation),
                    .nominal_mhz = *generation >= 8 ? 100.0 : 0.0};
    if (*generation >= 10) {
        dialect.name = "AMD RDNA";
        dialect.fields = {{"SE", 18, 3}, {"SA", 16, 1}, {"WGP", 10, 4}};
    } else if (name.starts_with("gfx94") || name.starts_with("gfx95")) {
        dialect.name = "AMD CDNA with XCCs";
        dialect.defines += "#define SMSCOPE_HAS_XCC\n";
        dialect.counter = {"XCC", 16, 4};
        dialect.fields = {dialect.counter, {"SE", 13, 2}, {"CU", 8, 4}};
    } else {
        dialect.name = "AMD GCN and CDNA";
        dialect.fields = {{"SE", 13, 3}, {"SH", 12, 1}, {"CU", 8, 4}};
    }
    return dialect;
}

} // namespace

std::uint32_t Dialect::unit_mask() const {
    std::uint32_t mask = 0;
    for (const UnitField& field : fields) {
        mask |= field.mask();
    }
    return mask;
}

std::string Dialect::label_of(std::uint32_t unit) const {
    std::vector<std::string> parts;
    parts.reserve(fields.size());
    for (const UnitField& field : fields) {
        parts.push_back(fmt::format("{}{}", field.name, field.of(unit)));
    }
    return join(parts, " ");
}

std::optional<Dialect> dialect_for(const Architecture& arch) {
    if (arch.vendor == Vendor::nvidia) {
        return nvidia_dialect(arch.name);
    }
    if (arch.vendor == Vendor::amd) {
        return amd_dialect(arch.name);
    }
    if (arch.vendor == Vendor::processor && arch.name == pocl_x86) {
        return Dialect{
            .name = "PoCL on x86", .defines = "#define SMSCOPE_X86\n", .fields = {{"Core ", 0, 12}}};
    }
    return std::nullopt;
}

std::string prelude_for(const std::optional<Dialect>& dialect) {
    std::string prelude;
    if (dialect) {
        prelude = fmt::format("{}#define SMSCOPE_UNIT_MASK {:#x}U\n", dialect->defines, dialect->unit_mask());
    }
    return prelude.append(embedded::opencl_probe());
}

} // namespace smscope::opencl
