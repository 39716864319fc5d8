#include "core/formats/chrome/chrome_event.h"

#include "core/base/text.h"
#include "core/formats/input/numbers.h"

namespace smscope {

void ChromeEvent::read(JsonValue& object) {
    phase = category = name = pid = tid = ts = dur = end_ts = {};
    arguments_.clear();
    object.each_member([&](std::string_view key, JsonValue& value) {
        using Field = std::pair<std::string_view, std::string_view ChromeEvent::*>;
        static constexpr std::array fields{
            Field("ph", &ChromeEvent::phase),  Field("cat", &ChromeEvent::category),
            Field("name", &ChromeEvent::name), Field("pid", &ChromeEvent::pid),
            Field("tid", &ChromeEvent::tid),   Field("ts", &ChromeEvent::ts),
            Field("dur", &ChromeEvent::dur)};
        for (const auto& [plain, field] : fields) {
            if (is_named(key, plain)) {
                this->*field = value.text();
                return;
            }
        }
        if (is_named(key, "args") && value.is_object()) {
            read_as_arguments(value);
        }
    });
    place_ = object.place();
}

void ChromeEvent::read_as_arguments(JsonValue& object) {
    place_ = object.place();
    arguments_.clear();
    object.each_member(
        [&](std::string_view key, JsonValue& value) { arguments_.emplace_back(key, value.text()); });
}

std::string_view ChromeEvent::text(std::initializer_list<std::string_view> keys) const {
    for (const std::string_view wanted : keys) {
        for (const auto& [key, value] : arguments_) {
            if (is_named(key, wanted) && !value.empty()) {
                return value;
            }
        }
    }
    return {};
}

std::optional<std::int64_t> ChromeEvent::number(std::initializer_list<std::string_view> keys,
                                                std::int64_t least, std::int64_t most) const {
    const std::string_view written = trim(text(keys));
    if (written.empty()) {
        return {};
    }
    const auto parsed = whole_number_in(written, least, most);
    if (!parsed) {
        fail_here(not_a_whole_number(*keys.begin(), written, least, most));
    }
    return parsed;
}

std::optional<Dim3> ChromeEvent::shape(std::string_view key) const {
    const std::string_view written = text({key});
    if (written.empty() || written == "[]") {
        return {};
    }
    const auto extents = parse_extents(written);
    if (!extents) {
        fail_here(fmt::format("{} is {}, but must be up to three whole numbers.", key, excerpt(written)));
    }
    return extents->count() > 0 ? extents : std::nullopt;
}

Details ChromeEvent::details() const {
    return {{arguments_.begin(), arguments_.end()}};
}

void ChromeEvent::take_arguments_of(const ChromeEvent& other) {
    arguments_.insert(arguments_.end(), other.arguments_.begin(), other.arguments_.end());
}

TimeRange ChromeEvent::time(int power) const {
    const auto ns = [&](std::string_view key, std::string_view written) {
        const auto parsed = parse_scaled(trim(written), power);
        if (!parsed && parse_scaled(trim(written), 0)) {
            fail_at(reader_->origin(), line(),
                    fmt::format("\"{}\" of {} is {}, which is too large. Write times in microseconds.", key,
                                excerpt(name), excerpt(written)),
                    {Remedy::Action::give_time_unit});
        }
        if (!parsed) {
            fail_here(fmt::format("\"{}\" of {} is {}, but must be a number of microseconds.", key,
                                  excerpt(name), written.empty() ? "missing" : excerpt(written)));
        }
        return parsed->value;
    };
    const Ticks start = ns("ts", ts);
    if (is_instant()) {
        return {start, start};
    }
    const Ticks end = end_ts.empty() ? start + ns("dur", dur) : ns("ts", end_ts);
    if (end > max_imported_number || end < -max_imported_number) {
        fail_here(fmt::format("the end of {} is too large a number.", excerpt(name)));
    }
    return {start, end};
}

} // namespace smscope
