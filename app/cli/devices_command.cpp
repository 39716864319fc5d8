#include "app/cli/command.h"
#include "app/cli/knob_options.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/client/gpu_runner.h"
#include "core/device/catalogue.h"
#include "core/device/device_json.h"
#include "core/text/text_table.h"

namespace smscope {
namespace {

struct DevicesArguments {
    TargetOptions target;
    std::string saveAs;
    std::string device;
    bool json = false;
    bool names = false;
};

/// The catalogue needs no agent, so a local one that fails is only reported as missing.
AgentInventory inventoryOf(const TargetOptions& target) {
    try {
        return GpuRunner(target.via).inventory(terminalProgress());
    } catch (const Error& error) {
        if (!target.via.empty() || error.kind() == ErrorKind::cancelled) {
            throw;
        }
        return {.components = {{"agent", false, error.what()}}};
    }
}

std::string smCountOf(const Device& device) {
    return format_count(device.sm_count, words_for(device.arch).sm);
}

void printInventory(const AgentInventory& inventory, const std::string& via) {
    std::vector<std::vector<std::string>> gpus;
    gpus.reserve(inventory.gpus.size());
    for (const Device& gpu : inventory.gpus) {
        gpus.push_back({std::to_string(gpu.gpu_index.value_or(0)), gpu.name, gpu.arch.name, smCountOf(gpu)});
    }
    fmt::print("GPUs {} (--gpu N)\n{}", via.empty() ? "on this machine" : fmt::format("through '{}'", via),
               gpus.empty() ? "  None. Simulating and opening files need none.\n" : text_table(gpus, "rllr"));
    std::vector<std::vector<std::string>> components;
    components.reserve(inventory.components.size());
    for (const AgentComponent& component : inventory.components) {
        components.push_back({component.name, component.found ? "found" : "missing",
                              with_advice(component.detail, component.remedy, Voice::command_line)});
    }
    if (!components.empty()) {
        fmt::print("\nComponents\n{}", text_table(components, "lll"));
    }
}

void printCatalogue(const std::vector<Device>& devices) {
    std::vector<std::vector<std::string>> rows{
        {"name", "product", "architecture", "size", "warps", "shared memory", "scheduling"}};
    for (const Device& device : devices) {
        rows.push_back({device.id, device.name, device.arch.name, smCountOf(device),
                        std::to_string(device.arch.max_warps), format_bytes(device.arch.max_smem()),
                        device.scheduling.checked ? "checked on hardware" : "assumed"});
    }
    fmt::print("\nCatalogue (--device NAME; warps and shared memory are per SM)\n{}",
               text_table(rows, "lllrrrl"));

    constexpr size_t namesPerLine = 11;
    rows.clear();
    for (const Architecture& arch : architectures()) {
        if (rows.empty() || rows.back().size() == namesPerLine) {
            rows.emplace_back();
        }
        rows.back().push_back(arch.name);
    }
    fmt::print("\nArchitectures (--device NAME --sm-count N)\n{}\nYour own devices go in {}.\n",
               text_table(rows, std::string(namesPerLine, 'l')), user_device_directory().string());
}

void printDevicesAsJson(const AgentInventory& inventory, const std::vector<Device>& devices) {
    Json json = inventory_to_json(inventory);
    std::ranges::transform(devices, std::back_inserter(json["catalogue"]), device_to_json);
    std::ranges::transform(architectures(), std::back_inserter(json["architectures"]), &Architecture::name);
    fmt::print("{}\n", dump_json(json, 2));
}

/// A plain name goes into the user's catalogue.
std::filesystem::path deviceFileFor(const std::string& name) {
    if (to_lower(name).ends_with(".json")) {
        return name;
    }
    if (name.find_first_of("./\\") != std::string::npos) {
        fail(ErrorKind::usage, "--save takes a plain name, or a path that ends in .json, not '{}'.", name);
    }
    if (is_built_in_device(name)) {
        fail(ErrorKind::usage, "'{0}' names a built-in device. Choose another name, such as my-{0}.", name);
    }
    std::error_code reportedByTheWrite;
    std::filesystem::create_directories(user_device_directory(), reportedByTheWrite);
    return user_device_directory() / (name + ".json");
}

void saveChosenDevice(const DevicesArguments& arguments) {
    const std::filesystem::path path = deviceFileFor(arguments.saveAs);
    const Device device =
        arguments.device.empty()
            ? GpuRunner(arguments.target.via).measure_device(arguments.target.gpu, terminalProgress())
            : find_device(arguments.device);
    save_device(device, path);
    fmt::print("Saved {} as {}. Use it with --device {}\n", device.name, path.string(), arguments.saveAs);
}

int runDevices(const DevicesArguments& arguments) {
    if (!arguments.saveAs.empty()) {
        saveChosenDevice(arguments);
        return 0;
    }
    std::vector<std::string> problems;
    const std::vector<Device> devices = catalogue(&problems);
    if (arguments.names) {
        std::ranges::for_each(devices, [](const Device& device) { fmt::print("{}\n", device.id); });
        std::ranges::for_each(architectures(),
                              [](const Architecture& arch) { fmt::print("{}\n", arch.name); });
    } else if (arguments.json) {
        printDevicesAsJson(inventoryOf(arguments.target), devices);
    } else {
        printInventory(inventoryOf(arguments.target), arguments.target.via);
        printCatalogue(devices);
    }
    for (const std::string& problem : problems) {
        fmt::print(stderr, "Left out: {}\n", problem);
    }
    return 0;
}

} // namespace

Command addDevicesCommand(CLI::App& app) {
    const auto arguments = std::make_shared<DevicesArguments>();
    CLI::App* parser = app.add_subcommand("devices", "List the GPUs present, and the catalogue");
    auto* json = parser->add_flag("--json", arguments->json, "Print JSON");
    auto* names =
        parser->add_flag("--names", arguments->names, "Print only what --device takes")->excludes(json);
    arguments->target.addTo(*parser);
    auto* save = parser
                     ->add_option("--save", arguments->saveAs,
                                  "Measure the GPU, and save it in your catalogue or as FILE.json")
                     ->type_name("NAME")
                     ->excludes(json, names);
    parser->add_option("--device", arguments->device, "Save this device instead, to edit it")
        ->type_name("NAME")
        ->needs(save);
    parser->footer("Examples:\n"
                   "  smscope devices --via 'ssh host'\n"
                   "  smscope devices --gpu 0 --save my-card\n"
                   "  smscope devices --device a100 --save edited.json");
    return {parser, [arguments] { return runDevices(*arguments); }};
}

} // namespace smscope
