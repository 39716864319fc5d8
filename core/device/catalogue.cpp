#include "core/device/catalogue.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/device/device_json.h"

#include <algorithm>
#include <cctype>

namespace smscope {

namespace embedded {
std::string_view architectures_json();
std::string_view products_json();
} // namespace embedded

namespace {

struct BuiltInProducts {
    Scheduling typical_timing;
    std::vector<Device> devices;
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

/// "RTX 4090" and "rtx-4090" both give "rtx4090".
std::string letters_and_digits(std::string_view name) {
    std::string key = to_lower(name);
    std::erase_if(key, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    return key;
}

/// Whether whole words of the name spell the id: "NVIDIA L40S" names the l40s, but not the l4.
bool names_product(std::string_view name, const std::string& id) {
    const auto is_word_boundary = [&](size_t at) {
        const auto is_in_word = [&](size_t index) {
            return std::isalnum(static_cast<unsigned char>(name[index])) != 0;
        };
        return at == 0 || at == name.size() || !is_in_word(at - 1) || !is_in_word(at);
    };
    for (size_t first = 0; first < name.size(); ++first) {
        for (size_t end = first + id.size(); is_word_boundary(first) && end <= name.size(); ++end) {
            const std::string words = letters_and_digits(name.substr(first, end - first));
            if (words == id && is_word_boundary(end)) {
                return true;
            }
            if (words.size() > id.size()) {
                break;
            }
        }
    }
    return false;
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
    std::string key = letters_and_digits(name);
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
            if (is_built_in_device(file.stem().string())) {
                fail(ErrorKind::bad_input, "{}: a built-in device has this name. Rename the file.",
                     file.string());
            }
            devices.push_back(load_device(file));
            devices.back().id = file.stem().string();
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
    const std::string key = letters_and_digits(name);
    std::vector<std::string> known;
    for (const Device& device : built_in_products().devices) {
        if (device.id == key) {
            return device;
        }
        known.push_back(device.id);
    }
    if (const Architecture* arch = find_architecture(name)) {
        return device_of_architecture(*arch);
    }
    for (const auto& file : user_device_files()) {
        known.push_back(file.stem().string());
        if (letters_and_digits(known.back()) == key) {
            Device device = load_device(file);
            device.id = known.back();
            return device;
        }
    }
    for (const Architecture& arch : architectures()) {
        known.push_back(arch.name);
    }
    fail(ErrorKind::bad_input, Remedy{Remedy::Action::list_devices}, "Unknown device '{}'.{}", name,
         suggestion(name, known));
}

Device describe_device(std::string_view name, std::string_view arch_name, int sm_count) {
    const Architecture* arch = find_architecture(arch_name);
    constexpr size_t longest_name = 128;
    std::vector<Device> products = built_in_products().devices;
    // Last first, since a variant such as h100pcie follows the product whose name it contains.
    std::ranges::reverse(products);
    for (Device& product : products) {
        const bool same_arch = arch_name.empty() || (arch != nullptr && product.arch.name == arch->name);
        if (same_arch && names_product(name.substr(0, longest_name), product.id) &&
            (sm_count == 0 || sm_count == product.sm_count)) {
            product.name = name;
            // Each card has other SMs fused off, so the catalogue's GPC map is not this card's.
            product.gpcs.clear();
            return product;
        }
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
    Json json = device_to_json(device);
    json.erase("gpu");
    json.erase("id");
    write_file(path, dump_json(json, 2) + "\n");
}

} // namespace smscope
