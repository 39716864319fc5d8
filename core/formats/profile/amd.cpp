#include "core/formats/profile/amd.h"

#include "core/base/math.h"
#include "core/device/catalogue.h"

#include <fmt/core.h>

namespace smscope {

Dim3 work_groups_of(Dim3 work_items, Dim3 work_group) {
    const auto groups = [](std::uint64_t items, std::uint64_t each) {
        return static_cast<std::uint32_t>(ceil_div(items, each));
    };
    return {groups(work_items.x, work_group.x), groups(work_items.y, work_group.y),
            groups(work_items.z, work_group.z)};
}

std::string amd_target_of(int major, int minor, int threads_per_cu) {
    if (major == 9 && minor == 0) {
        // gfx900 to gfx908 hold 40 wavefronts, and differ only in their AGPRs. gfx90a holds 32.
        constexpr int wavefront = 64;
        if (threads_per_cu == 32 * wavefront) {
            return "gfx90a";
        }
        return threads_per_cu == 40 * wavefront ? "gfx906" : "";
    }
    if (major == 9 && minor == 4) {
        return "gfx942";
    }
    return major >= 9 ? fmt::format("gfx{}{}0", major, minor) : "";
}

Device describe_amd_gpu(std::string_view name, std::string_view target, int sms) {
    Device device = describe_device(name.empty() ? "AMD GPU" : name, target, sms);
    device.arch.vendor = Vendor::amd;
    return device;
}

} // namespace smscope
