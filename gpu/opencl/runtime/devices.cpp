#include "gpu/opencl/runtime/devices.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/device/catalogue.h"
#include "gpu/opencl/probe/dialect.h"

#include <CL/cl_ext.h>

#include <algorithm>

namespace smscope::opencl {
namespace {

#ifdef __x86_64__
constexpr bool host_is_x86 = true;
#else
constexpr bool host_is_x86 = false;
#endif

template <typename T>
T device_info(cl_device_id id, cl_device_info which) {
    return query<T>(api().clGetDeviceInfo, id, which);
}

std::string device_text(cl_device_id id, cl_device_info which) {
    return std::string(trim(device_info<std::string>(id, which)));
}

bool has_extension(cl_device_id id, std::string_view name) {
    return device_text(id, CL_DEVICE_EXTENSIONS).find(name) != std::string::npos;
}

/// From the catalogue where that knows the architecture.
Device described_as(const std::string& name, Vendor vendor, const std::string& arch_name, int units) {
    Device device = describe_device(name, arch_name, units);
    if (!device.arch.known()) {
        device.arch = {.name = arch_name, .vendor = vendor};
    }
    return device;
}

Device kind_of_device(cl_device_id id, const std::string& platform) {
    const std::string name = device_text(id, CL_DEVICE_NAME);
    const int units =
        std::clamp(static_cast<int>(device_info<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)), 1, max_sm_count);
    if ((device_info<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0) {
        const bool has_probe = host_is_x86 && platform == "Portable Computing Language";
        return {.name = name,
                .arch = {.name = std::string(has_probe ? pocl_x86 : ""),
                         .vendor = Vendor::processor,
                         .warp_size = 1},
                .sm_count = units};
    }
    if (has_extension(id, "cl_nv_device_attribute_query")) {
        const std::string arch =
            fmt::format("sm_{}{}", device_info<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                        device_info<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
        return described_as(name, Vendor::nvidia, arch, units);
    }
    // AMD's own drivers name a device by its architecture, as in "gfx90a:sramecc+:xnack-".
    if (name.starts_with("gfx")) {
        const bool names_board = has_extension(id, "cl_amd_device_attribute_query");
        const std::string board = names_board ? device_text(id, CL_DEVICE_BOARD_NAME_AMD) : "";
        return described_as(board.empty() ? name : board, Vendor::amd,
                            name.substr(0, name.find_first_of(":+")), units);
    }
    return {.name = name, .arch = {.vendor = Vendor::other}, .sm_count = units};
}

FoundDevice describe(cl_device_id id, const std::string& platform) {
    Device device = kind_of_device(id, platform);
    // OpenCL allows a work-group less than the hardware does, and has no clusters.
    Architecture& arch = device.arch;
    arch.max_threads_per_block =
        static_cast<int>(std::min<size_t>(device_info<size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE), 8192));
    const auto most_smem = static_cast<cl_ulong>(arch.known() ? arch.max_smem_per_block : 1 << 24);
    arch.max_smem_per_block =
        static_cast<int>(std::min(device_info<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE), most_smem));
    arch.max_cluster = 1;
    device.cluster_groups.clear();
    device.clock_mhz = device_info<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    device.driver = fmt::format("OpenCL: {} {}", platform, device_text(id, CL_DRIVER_VERSION));
    device.source = "Reported by OpenCL";
    return {id, std::move(device), has_extension(id, "cl_nv_compiler_options")};
}

/// Calls clGetPlatformIDs or clGetDeviceIDs, both of which fail when there is nothing to list.
template <typename Id, typename List, typename... Args>
std::vector<Id> list_ids(List list, Args... args) {
    cl_uint count = 0;
    if (list(args..., 0, nullptr, &count) != CL_SUCCESS || count == 0) {
        return {};
    }
    std::vector<Id> ids(count);
    check(list(args..., count, ids.data(), nullptr), "listing devices");
    return ids;
}

std::vector<FoundDevice> find_devices() {
    std::vector<FoundDevice> found;
    for (cl_platform_id platform : list_ids<cl_platform_id>(api().clGetPlatformIDs)) {
        const auto name = query<std::string>(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
        for (cl_device_id id : list_ids<cl_device_id>(api().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
            found.push_back(describe(id, name));
        }
    }
    if (found.empty()) {
        fail(ErrorKind::no_gpu,
             "No OpenCL driver offers a device. Install that of your GPU's vendor, or pocl-opencl-icd for "
             "the processor. A driver is found by its file in /etc/OpenCL/vendors.");
    }
    std::ranges::stable_sort(found, {}, [](const FoundDevice& one) { return one.device.arch.vendor; });
    return found;
}

} // namespace

const std::vector<FoundDevice>& found_devices() {
    static const std::vector<FoundDevice> found = find_devices();
    return found;
}

const FoundDevice& found_device(int index) {
    const std::vector<FoundDevice>& found = found_devices();
    if (index < 0 || index >= std::ssize(found)) {
        fail(ErrorKind::no_gpu, "There is no OpenCL device {}: this machine has {}, numbered from 0.", index,
             format_count(std::ssize(found), "device"));
    }
    return found[static_cast<size_t>(index)];
}

} // namespace smscope::opencl
