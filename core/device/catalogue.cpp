#include "core/device/catalogue.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/device/device_json.h"
#include "core/device/product_names.h"

#include <algorithm>
#include <map>

namespace smscope {

namespace embedded {
std::string_view architectures_json();
std::string_view products_json();
} // namespace embedded

namespace {

struct BuiltInProducts {
    Scheduling typical_timing;
    std::vector<Device> devices;
    std::map<std::string, std::string> aliases; ///< Other names, each with its id.
    std::vector<std::string> unreserved;        ///< See is_reserved_name().
};

const BuiltInProducts& built_in_products() {
    static const BuiltInProducts products = [] {
        constexpr std::string_view origin = "products.json";
        const Json json = parse_json(embedded::products_json(), origin);
        BuiltInProducts read;
        read.typical_timing = device_from_json(json["typical"], origin, UnknownKeys::reject).scheduling;
        for (const Json& product : json["products"]) {
            read.devices.push_back(
                device_from_json(product, origin, UnknownKeys::reject, read.typical_timing));
        }
        json["aliases"].get_to(read.aliases);
        json["unreserved"].get_to(read.unreserved);
        return read;
    }();
    return products;
}

std::vector<std::filesystem::path> user_device_files() {
    std::vector<std::filesystem::path> files;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(user_device_directory(), absent)) {
        if (entry.path().extension() == ".json") {
            files.push_back(entry.path());
        }
    }
    std::ranges::sort(files);
    return files;
}

/// By its id, or by the name that a driver prints. Null if there is none.
const Device* find_product(std::string_view name) {
    const BuiltInProducts& products = built_in_products();
    for (const std::string& key : product_keys(name)) {
        const auto alias = products.aliases.find(key);
        const std::string& id = alias == products.aliases.end() ? key : alias->second;
        if (const auto found = std::ranges::find(products.devices, id, &Device::id);
            found != products.devices.end()) {
            return &*found;
        }
    }
    return nullptr;
}

/// A user may have saved a device under a name that was built in only later. That device keeps the name.
bool is_reserved_name(std::string_view name) {
    return is_built_in_device(name) &&
           std::ranges::count(built_in_products().unreserved, letters_and_digits(name)) == 0;
}

[[noreturn]] void fail_unknown_device(std::string_view name, const std::vector<std::string>& users_devices) {
    std::string hint = suggestion(name, users_devices);
    for (const Device& product : built_in_products().devices) {
        if (hint.empty() && is_slip_for(product_keys(name).front(), product.id)) {
            hint = fmt::format(" Did you mean '{}'?", product.id);
        }
    }
    if (hint.empty()) {
        hint = " For a GPU that is not among the known devices, give its architecture, such as sm_89 or "
               "gfx1100, and its SM count.";
    }
    fail(ErrorKind::bad_input, Remedy{Remedy::Action::list_devices}, "Unknown device '{}'.{}", name, hint);
}

Device device_of_architecture(const Architecture& arch) {
    const auto& products = built_in_products();
    const auto product =
        std::ranges::find(products.devices, arch.name, [](const Device& device) { return device.arch.name; });
    constexpr int arbitrary_sm_count = 16;
    Device device{.id = arch.name,
                  .name = arch.name,
                  .arch = arch,
                  .sm_count = arbitrary_sm_count,
                  .scheduling = products.typical_timing,
                  .source = "An architecture, with an arbitrary SM count."};
    if (product != products.devices.end()) {
        device.sm_count = product->sm_count;
        device.source = fmt::format("An architecture, with the SM count of the {}.", product->name);
    }
    return device;
}

} // namespace

const std::vector<Architecture>& architectures() {
    static const std::vector<Architecture> all = [] {
        constexpr std::string_view origin = "architectures.json";
        std::vector<Architecture> read;
        for (const Json& entry : parse_json(embedded::architectures_json(), origin)) {
            const auto like = std::ranges::find(read, entry.value("like", ""), &Architecture::name);
            read.push_back(architecture_from_json(entry, like != read.end() ? *like : Architecture{}, origin,
                                                  UnknownKeys::reject));
        }
        return read;
    }();
    return all;
}

const Architecture* find_architecture(std::string_view name) {
    // AMD's tools add features, as in "gfx942:sramecc+:xnack-".
    std::string key = letters_and_digits(name.substr(0, name.find(':')));
    // sm_90a and sm_100f add instructions, not resources.
    if (key.starts_with("sm") && (key.ends_with('a') || key.ends_with('f'))) {
        key.pop_back();
    }
    const auto found = std::ranges::find(
        architectures(), key, [](const Architecture& arch) { return letters_and_digits(arch.name); });
    return found != architectures().end() ? &*found : nullptr;
}

std::filesystem::path user_device_directory() {
    return config_directory() / "devices";
}

std::vector<Device> catalogue(std::vector<std::string>* problems) {
    std::vector<Device> devices = built_in_products().devices;
    for (const auto& file : user_device_files()) {
        try {
            if (is_reserved_name(file.stem().string())) {
                fail(ErrorKind::bad_input, "{}: a built-in device has this name. Rename the file.",
                     file.string());
            }
            Device device = load_device(file);
            device.id = file.stem().string();
            std::erase_if(devices,
                          [&](const Device& other) { return other.id == letters_and_digits(device.id); });
            devices.push_back(std::move(device));
        } catch (const Error& error) {
            if (problems != nullptr) {
                problems->emplace_back(error.what());
            }
        }
    }
    return devices;
}

bool is_built_in_device(std::string_view name) {
    return find_architecture(name) != nullptr ||
           std::ranges::count(built_in_products().devices, letters_and_digits(name), &Device::id) > 0;
}

bool is_device_file(std::string_view name) {
    return to_lower(name).ends_with(".json");
}

Device find_device(std::string_view name) {
    if (is_device_file(name)) {
        return load_device(name);
    }
    std::vector<std::string> users_devices;
    if (!is_reserved_name(name)) {
        for (const auto& file : user_device_files()) {
            users_devices.push_back(file.stem().string());
            if (letters_and_digits(users_devices.back()) == letters_and_digits(name)) {
                Device device = load_device(file);
                device.id = users_devices.back();
                return device;
            }
        }
    }
    if (const Architecture* arch = find_architecture(name)) {
        return device_of_architecture(*arch);
    }
    if (const Device* product = find_product(name)) {
        return *product;
    }
    fail_unknown_device(name, users_devices);
}

Device describe_device(std::string_view name, std::string_view arch_name, int sm_count) {
    const Device* product = find_product(name);
    const Architecture* arch =
        arch_name.empty() && product != nullptr ? &product->arch : find_architecture(arch_name);
    if (product != nullptr && arch != nullptr && product->arch.name == arch->name &&
        (sm_count == 0 || sm_count == product->sm_count)) {
        Device device = *product;
        device.name = name;
        // Each card has other SMs fused off, so the catalogue's GPC map is not this card's.
        device.gpcs.clear();
        return device;
    }
    Device device{.name = std::string(name),
                  .sm_count = std::clamp(sm_count, 0, max_sm_count),
                  .scheduling = built_in_products().typical_timing};
    if (arch != nullptr) {
        device.id = arch->name;
        device.arch = *arch;
    } else if (arch_name.starts_with("gfx")) {
        device.arch.vendor = Vendor::amd;
    }
    return device;
}

Device load_device(const std::filesystem::path& path) {
    const std::string origin = path.string();
    Device device = device_from_json(parse_json(read_text_file(path), origin), origin, UnknownKeys::reject,
                                     built_in_products().typical_timing);
    if (!device.arch.known() || device.sm_count == 0) {
        fail(ErrorKind::bad_input,
             R"({}: a device needs "architecture" and "sms", as in {{"architecture": "sm_90", "sms": 114}}.)",
             origin);
    }
    device.id = origin;
    device.gpu_index.reset();
    if (device.name.empty()) {
        device.name = path.stem().string();
    }
    return device;
}

void save_device(const Device& device, const std::filesystem::path& path) {
    if (!device.arch.known()) {
        fail(ErrorKind::usage, "Nothing is known of what {} can hold, so the simulator could not use it.",
             device.name);
    }
    Json json = device_to_json(device);
    json.erase("gpu");
    json.erase("id");
    write_file(path, dump_json(json, 2) + "\n");
}

} // namespace smscope
