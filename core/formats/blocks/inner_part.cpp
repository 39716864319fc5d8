#include "core/formats/blocks/inner_part.h"

#include "core/base/text.h"
#include "core/formats/input/errors.h"
#include "core/formats/input/names.h"
#include "core/formats/input/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace smscope {
namespace {

struct InnerKind {
    std::optional<RangeLabel::Kind> kind;
    std::string_view word;
    std::string_view plain;
};

constexpr std::array inner_kinds{
    InnerKind{std::nullopt, "warp", "warp"},
    InnerKind{RangeLabel::Kind::turn, "turn", "turn"},
    InnerKind{RangeLabel::Kind::phase, "phase", "phase"},
    InnerKind{RangeLabel::Kind::dependency_wait, "dependency_wait", "dependencywait"},
};

const InnerKind* find_inner_kind(std::string_view word) {
    const auto found =
        std::ranges::find_if(inner_kinds, [&](const InnerKind& one) { return is_named(word, one.plain); });
    return found == inner_kinds.end() ? nullptr : &*found;
}

} // namespace

std::string_view inner_kind_word(std::optional<RangeLabel::Kind> kind) {
    return std::ranges::find(inner_kinds, kind, &InnerKind::kind)->word;
}

bool is_inner_kind_word(std::string_view word) {
    return find_inner_kind(word) != nullptr;
}

InnerPart parse_inner_part(const InnerTexts& texts) {
    const InnerKind* known = find_inner_kind(texts.kind);
    if (known == nullptr) {
        fail(ErrorKind::bad_input, "inside is {}, but must be warp, turn, phase or dependency_wait.",
             excerpt(texts.kind));
    }
    InnerPart part{.kind = known->kind, .name = texts.name, .number = range_number_in(texts.number)};
    if (part.number == WarpRange::no_number && !texts.number.empty()) {
        fail(ErrorKind::bad_input, "the range's number is {}, but must be a whole number.",
             excerpt(texts.number));
    }
    // Only a range can be the whole block's.
    if (!texts.warp.empty() || !part.kind) {
        constexpr std::int64_t last_warp = WarpRange::whole_block - 1;
        const auto warp = whole_number_in(trim(texts.warp), 0, last_warp);
        if (!warp) {
            fail(ErrorKind::bad_input, "{}", not_a_whole_number("warp", texts.warp, 0, last_warp));
        }
        part.warp = static_cast<std::uint16_t>(*warp);
    }
    return part;
}

std::int64_t range_number_in(std::string_view text) {
    text = trim(text);
    // It is never added to anything, so it may use all 64 bits, as an address or a hash does.
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && end == text.data() + text.size()) {
        return number;
    }
    return whole_number_in(text, -max_imported_number, max_imported_number).value_or(WarpRange::no_number);
}

} // namespace smscope
