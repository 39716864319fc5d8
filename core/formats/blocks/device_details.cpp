#include "core/formats/blocks/device_details.h"

#include "core/base/text.h"
#include "core/device/catalogue.h"
#include "core/formats/import/imported.h"
#include "core/formats/input/names.h"

#include <algorithm>
#include <array>

namespace smscope {
namespace {

/// In the order of Vendor.
constexpr std::array vendor_names{"nvidia", "amd", "other", "processor"};

} // namespace

Details device_details(const Trace& trace, size_t device) {
    const Device& gpu = trace.devices.at(device);
    std::string labels = join(gpu.sm_labels, "|");
    std::ranges::replace(labels, ' ', '_');
    Details details;
    details.add("index", device);
    details.add_if(gpu.arch.known(), "arch", gpu.arch.name);
    details.add_if(gpu.arch.vendor != Vendor::nvidia, "vendor",
                   vendor_names.at(static_cast<size_t>(gpu.arch.vendor)));
    details.add_if(gpu.sm_count > 0, "sms", gpu.sm_count);
    details.add("gpu", gpu.gpu_index);
    details.add_if(gpu.clock_mhz > 0 && trace.unit == TimeUnit::nanoseconds, "clock_mhz", gpu.clock_mhz);
    details.add_if(trace.unit == TimeUnit::cycles, "shared_clock", 1);
    details.add_if(records_are_warps(trace), "waves", 1);
    details.add_if(!labels.empty(), "labels", labels);
    details.add("name", gpu.name);
    return details;
}

Device device_from_details(const Details& details) {
    const int sms = details.small_number("sms", 0, max_sm_count).value_or(0);
    Device device = unknown_device();
    const std::string name = details.text("name").empty() ? device.name : std::string(details.text("name"));
    if (const std::string_view arch = details.text("arch"); !arch.empty()) {
        device = describe_device(name, to_lower(arch), sms);
    }
    device.name = name;
    if (sms > 0) {
        device.sm_count = sms;
    }
    device.gpu_index = details.small_number("gpu", 0, max_sm_count);
    for (const Vendor vendor : {Vendor::amd, Vendor::other, Vendor::processor}) {
        if (is_named(details.text("vendor"), vendor_names.at(static_cast<size_t>(vendor)))) {
            device.arch.vendor = vendor;
        }
    }
    if (const auto mhz = parse_number(details.text("clockmhz")); mhz >= 1.0 && mhz < 1e6) {
        device.clock_mhz = *mhz;
    }
    if (const std::string_view labels = details.text("labels"); !labels.empty()) {
        device.sm_labels.clear();
        for (const std::string_view label : split(labels, '|')) {
            std::ranges::replace(device.sm_labels.emplace_back(label), '_', ' ');
        }
        device.sm_labels.resize(static_cast<size_t>(device.sm_count));
    }
    return device;
}

} // namespace smscope
