#pragma once

#include "core/base/json.h"
#include "core/device/device.h"

namespace smscope {

/// Whole and self-contained, so that a trace does not depend on the catalogue of the version that opens it.
Json device_to_json(const Device& device);

enum class UnknownKeys { reject, skip };

/// "architecture" is a catalogue name, or an object whose optional "like" names one to start from.
/// `timing` supplies what "scheduling" leaves out.
Device device_from_json(const Json& json, std::string_view place, UnknownKeys unknown,
                        const Scheduling& timing = {});
Architecture architecture_from_json(const Json& json, Architecture base, std::string_view place,
                                    UnknownKeys unknown);

} // namespace smscope
