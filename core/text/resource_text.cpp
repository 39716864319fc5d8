#include "core/text/resource_text.h"

#include "core/base/units.h"

#include <fmt/core.h>

namespace smscope {

std::string resource_amount_text(Resource resource, int amount, const Architecture& arch) {
    if (resource == Resource::warps) {
        return format_count(amount, words_for(arch).thread);
    }
    return format_count(amount) + (resource == Resource::shared_memory ? " B" : "");
}

std::vector<std::string> resource_table_heading(const Architecture& arch, std::string_view holder) {
    return {"resource", fmt::format("{}s", words_for(arch).block), "one asks", "is given",
            "wasted",   fmt::format("the {} has", holder)};
}

std::vector<std::string> resource_table_row(const Occupancy& fit, Resource resource,
                                            const Architecture& arch) {
    const ResourceUse& use = fit.use(resource);
    const auto amount = [&](int value) { return resource_amount_text(resource, value, arch); };
    return {label_of(resource, arch),
            use.limit ? std::to_string(*use.limit) : "no limit",
            amount(use.asked),
            amount(use.granted),
            use.granted > use.asked ? amount(use.granted - use.asked) : "-",
            use.pool > 0 ? amount(use.pool) : "-"};
}

} // namespace smscope
