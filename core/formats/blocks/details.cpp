#include "core/formats/blocks/details.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/limits.h"
#include "core/formats/input/names.h"
#include "core/formats/input/numbers.h"

#include <algorithm>

namespace smscope {

Details Details::parse(std::string_view line) {
    constexpr size_t none = std::string_view::npos;
    Details details;
    for (size_t equals = line.find('='); equals != none; equals = line.find('=')) {
        const std::string_view key = trim(line.substr(0, equals));
        line.remove_prefix(equals + 1);
        // A value runs to the last space before the next key, so that "smem=48 KiB" reads whole.
        const size_t next_equals = is_named(key, "name") ? none : line.find('=');
        const std::string_view value =
            next_equals == none ? line : line.substr(0, line.rfind(' ', next_equals));
        details.entries.emplace_back(key, trim(value));
        line.remove_prefix(value.size());
    }
    return details;
}

std::string Details::to_line() const {
    std::string line;
    for (const auto& [key, value] : entries) {
        line += fmt::format("{}{}={}", line.empty() ? "" : " ", key, value);
    }
    return line;
}

std::string_view Details::text(std::string_view key) const {
    for (const auto& [name, value] : entries) {
        if (is_named(name, key) && !value.empty()) {
            return value;
        }
    }
    return {};
}

std::optional<std::int64_t> Details::number(std::string_view key, std::int64_t least,
                                            std::int64_t most) const {
    const std::string_view written = text(key);
    const auto number = whole_number_in(written, least, most);
    if (!number && !written.empty()) {
        fail(ErrorKind::bad_input, "{}", not_a_whole_number(key, written, least, most));
    }
    return number;
}

std::optional<int> Details::small_number(std::string_view key, int least, int most) const {
    const auto value = number(key, least, most);
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

std::optional<Dim3> Details::shape(std::string_view key) const {
    const std::string_view written = text(key);
    const auto shape = parse_extents(written);
    if (!written.empty() && (!shape || shape->count() == 0)) {
        fail(ErrorKind::bad_input, "{} is {}, but must be a shape such as 256 or 16x16.", key,
             excerpt(written));
    }
    return shape;
}

std::optional<int> Details::bytes(std::string_view key) const {
    const std::string_view written = text(key);
    if (written.empty()) {
        return {};
    }
    const std::int64_t bytes = parse_bytes(written);
    if (bytes > max_imported_smem_bytes) {
        fail(ErrorKind::bad_input, "{} is {}, which no GPU has.", key, excerpt(written));
    }
    return static_cast<int>(bytes);
}

} // namespace smscope
