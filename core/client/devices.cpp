#include "core/client/devices.h"

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/client/gpu_runner.h"
#include "core/device/catalogue.h"

namespace smscope {
namespace {

std::filesystem::path catalogue_file_for(const std::string& name) {
    if (name.empty() || name.find_first_of("./\\") != std::string::npos) {
        fail(ErrorKind::usage,
             "A device is saved under a plain name, or a path that ends in .json, not '{}'.", name);
    }
    if (is_built_in_device(name)) {
        fail(ErrorKind::usage, "'{0}' names a built-in device. Choose another name, such as my-{0}.", name);
    }
    std::error_code reported_by_the_check;
    std::filesystem::create_directories(user_device_directory(), reported_by_the_check);
    return user_device_directory() / (name + ".json");
}

} // namespace

AgentInventory inventory_of(const std::string& via, const Progress& progress) {
    try {
        return GpuRunner(via).inventory(progress);
    } catch (const Error& error) {
        if (!via.empty() || error.kind() == ErrorKind::cancelled) {
            throw;
        }
        return {.components = {{.name = "agent", .detail = error.what(), .remedy = error.remedy()}}};
    }
}

std::filesystem::path device_file_for(const std::string& name) {
    auto file = to_lower(name).ends_with(".json") ? std::filesystem::path(name) : catalogue_file_for(name);
    check_writable(file);
    return file;
}

} // namespace smscope
