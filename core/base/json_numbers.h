#pragma once

#include "core/base/json.h"

#include <algorithm>
#include <cmath>

namespace smscope {

/// Whether the value of `key` holds a number such as 1e30. The library would cast that to an integer
/// unchecked, which is undefined.
inline bool has_oversized_float(const Json& object, const char* key) {
    const auto oversized = [](const auto& self, const Json& json) -> bool {
        return json.is_structured()
                   ? std::any_of(json.begin(), json.end(), [&](const Json& item) { return self(self, item); })
                   : json.is_number_float() && std::abs(json.get<double>()) > INT32_MAX;
    };
    return object.contains(key) && oversized(oversized, object[key]);
}

} // namespace smscope
