#include "app/cli/command.h"
#include "app/cli/common_options.h"
#include "app/cli/terminal.h"
#include "core/client/devices.h"
#include "core/client/gpu_runner.h"
#include "core/device/catalogue.h"
#include "core/text/devices_text.h"

namespace smscope {
namespace {

struct DevicesArguments {
    TargetOptions target;
    std::string saveAs;
    std::string device;
    bool json = false;
    bool names = false;
};

void printDeviceTables(const MachineDevices& machine, const std::vector<Device>& devices,
                       const std::string& via) {
    const AgentInventory& inventory = machine.inventory;
    const std::string place = via.empty() ? "on this machine" : fmt::format("through '{}'", via);
    printResult(fmt::format("GPUs {} (--gpu N)\n{}", place, gpu_table(inventory.gpus)));
    if (!inventory.opencl.empty()) {
        printResult("\nOpenCL devices (--opencl N)\n" + opencl_table(machine));
    }
    if (!inventory.components.empty()) {
        printResult("\nComponents\n" + component_table(inventory.components, Voice::command_line));
    }
    printResult("\nCatalogue (--device NAME; warps and shared memory are per SM)\n" +
                catalogue_table(devices));
    printResult("\nArchitectures (--device NAME --sm-count N)\n" + architecture_table());
    printResult(fmt::format("\nYour own devices go in {}.\n", user_device_directory().string()));
}

int saveChosenDevice(const DevicesArguments& arguments) {
    const std::filesystem::path path = device_file_for(arguments.saveAs);
    const TargetOptions& target = arguments.target;
    const Progress progress = terminalProgress();
    const Device device = arguments.device.empty()
                              ? GpuRunner(target.via).measure_device(target.index(), progress, target.api())
                              : find_device(arguments.device);
    save_device(device, path);
    printResult(fmt::format("Saved {} as {}. Use it with --device {}\n", device.name, path.string(),
                            arguments.saveAs));
    return 0;
}

int listDevices(const DevicesArguments& arguments) {
    std::vector<std::string> problems;
    const std::vector<Device> devices = catalogue(&problems);
    const std::string& via = arguments.target.via;
    if (arguments.names) {
        printResult(device_names(devices));
    } else if (const MachineDevices machine = devices_of(via, terminalProgress()); arguments.json) {
        printJson(devices_json(machine, devices));
    } else {
        printDeviceTables(machine, devices, via);
    }
    for (const std::string& problem : problems) {
        printRemark("Left out: " + problem);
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
    return {parser,
            [arguments, save] { return *save ? saveChosenDevice(*arguments) : listDevices(*arguments); }};
}

} // namespace smscope
