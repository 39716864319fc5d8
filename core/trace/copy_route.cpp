#include "core/trace/copy_route.h"

#include "core/base/text.h"

#include <array>
#include <string>
#include <utility>

namespace smscope {
namespace {

CopyDirection direction_in_name(std::string_view lower) {
    using enum CopyDirection;
    // An array (a) is in the device's memory.
    constexpr std::pair<std::string_view, CopyDirection> spellings[] = {{"memset", fill},
                                                                        {"htod", to_device},
                                                                        {"htoa", to_device},
                                                                        {"h2d", to_device},
                                                                        {"hosttodevice", to_device},
                                                                        {"hosttoarray", to_device},
                                                                        {"dtoh", to_host},
                                                                        {"atoh", to_host},
                                                                        {"d2h", to_host},
                                                                        {"devicetohost", to_host},
                                                                        {"arraytohost", to_host},
                                                                        {"dtod", on_device},
                                                                        {"atod", on_device},
                                                                        {"dtoa", on_device},
                                                                        {"atoa", on_device},
                                                                        {"d2d", on_device},
                                                                        {"devicetodevice", on_device},
                                                                        {"arraytodevice", on_device},
                                                                        {"toarray", on_device},
                                                                        {"htoh", on_host},
                                                                        {"hosttohost", on_host},
                                                                        {"ptop", to_peer},
                                                                        {"peertopeer", to_peer},
                                                                        {"p2p", to_peer}};
    for (const auto& [spelling, direction] : spellings) {
        if (lower.find(spelling) != std::string_view::npos) {
            return direction;
        }
    }
    return unknown;
}

MemoryKind memory_in_name(std::string_view lower) {
    using enum MemoryKind;
    for (const MemoryKind kind : {pageable, pinned, managed, array, device}) {
        if (lower.find(to_string(kind)) != std::string_view::npos) {
            return kind;
        }
    }
    return unknown;
}

} // namespace

std::string_view to_string(CopyDirection direction) {
    constexpr std::array names{
        "", "host to device", "device to host", "device to device", "host to host", "peer to peer", "memset"};
    return names.at(static_cast<size_t>(direction));
}

std::string_view to_string(MemoryKind kind) {
    constexpr std::array names{"", "pageable", "pinned", "device", "array", "managed"};
    return names.at(static_cast<size_t>(kind));
}

CopyRoute route_in_name(std::string_view name) {
    std::string lower = to_lower(name);
    std::erase_if(lower, [](char letter) { return letter == '_' || letter == '-'; });
    CopyRoute route{.direction = direction_in_name(lower)};
    if (const size_t open = lower.find('('); open != std::string::npos) {
        const std::string_view ends = std::string_view(lower).substr(open);
        const size_t arrow = ends.find('>');
        if (arrow == std::string_view::npos) {
            route.to = memory_in_name(ends);
        } else {
            route.from = memory_in_name(ends.substr(0, arrow));
            route.to = memory_in_name(ends.substr(arrow));
        }
    }
    return route;
}

} // namespace smscope
