#include "core/text/devices_text.h"

#include "core/base/json.h"
#include "core/base/units.h"
#include "core/device/catalogue.h"
#include "core/device/device_json.h"
#include "core/text/text_table.h"

namespace smscope {
namespace {

std::string sm_count_text(const Device& device) {
    return format_count(device.sm_count, words_for(device.arch).sm);
}

} // namespace

std::string gpu_table(const std::vector<Device>& gpus) {
    if (gpus.empty()) {
        return "  None. Simulating and opening files need none.\n";
    }
    std::vector<std::vector<std::string>> rows;
    rows.reserve(gpus.size());
    for (const Device& gpu : gpus) {
        rows.push_back(
            {std::to_string(gpu.gpu_index.value_or(0)), gpu.name, gpu.arch.name, sm_count_text(gpu)});
    }
    return text_table(rows, "rllr");
}

std::string opencl_table(const MachineDevices& machine) {
    TextRows rows;
    for (const Device& device : machine.inventory.opencl) {
        const CheckResult* failure = machine.self_checks.at(rows.size()).failure();
        rows.push_back({std::to_string(rows.size()), device.name,
                        device.arch.vendor == Vendor::processor ? "processor" : device.arch.name,
                        sm_count_text(device),
                        failure == nullptr ? "verified" : "kernel times only. " + failure->detail});
    }
    return text_table(rows, "rllrl");
}

std::string component_table(const std::vector<AgentComponent>& components, Voice voice) {
    std::vector<std::vector<std::string>> rows;
    rows.reserve(components.size());
    for (const AgentComponent& component : components) {
        rows.push_back({component.name, component.found ? "found" : "missing",
                        with_advice(component.detail, component.remedy, voice)});
    }
    return text_table(rows, "lll");
}

std::string catalogue_table(const std::vector<Device>& devices) {
    std::vector<std::vector<std::string>> rows{
        {"name", "product", "architecture", "size", "warps", "shared memory", "scheduling"}};
    for (const Device& device : devices) {
        rows.push_back({device.id, device.name, device.arch.name, sm_count_text(device),
                        std::to_string(device.arch.max_warps), format_bytes(device.arch.max_smem()),
                        device.scheduling.checked ? "checked on hardware" : "assumed"});
    }
    return text_table(rows, "lllrrrl");
}

std::string architecture_table() {
    constexpr size_t names_per_line = 11;
    std::vector<std::vector<std::string>> rows;
    for (const Architecture& arch : architectures()) {
        if (rows.empty() || rows.back().size() == names_per_line) {
            rows.emplace_back();
        }
        rows.back().push_back(arch.name);
    }
    return text_table(rows, std::string(names_per_line, 'l'));
}

std::string device_names(const std::vector<Device>& devices) {
    std::string lines;
    for (const Device& device : devices) {
        lines += device.id + '\n';
    }
    for (const Architecture& arch : architectures()) {
        lines += arch.name + '\n';
    }
    return lines;
}

Json opencl_device_json(const Device& device, const SelfCheck& check) {
    return {{"name", device.name},
            {"kind", device.arch.vendor == Vendor::processor ? "processor" : "gpu"},
            {"architecture", device.arch.name},
            {"driver", device.driver},
            {"compute_units", device.sm_count},
            {"verified", check.passed()},
            {"self_check", self_check_to_json(check)}};
}

std::string devices_json(const MachineDevices& machine, const std::vector<Device>& catalogue) {
    const AgentInventory& inventory = machine.inventory;
    Json json{{"gpus", Json::array()}, {"opencl", Json::array()}, {"components", Json::array()}};
    std::ranges::transform(inventory.opencl, machine.self_checks, std::back_inserter(json["opencl"]),
                           opencl_device_json);
    std::ranges::transform(inventory.gpus, std::back_inserter(json["gpus"]), device_to_json);
    for (const AgentComponent& component : inventory.components) {
        json["components"].push_back(
            {{"name", component.name},
             {"found", component.found},
             {"detail", with_advice(component.detail, component.remedy, Voice::command_line)}});
    }
    std::ranges::transform(catalogue, std::back_inserter(json["catalogue"]), device_to_json);
    std::ranges::transform(architectures(), std::back_inserter(json["architectures"]), &Architecture::name);
    return dump_json(json, 2) + '\n';
}

} // namespace smscope
