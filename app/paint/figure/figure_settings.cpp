#include "app/paint/figure/figure_settings.h"

#include "app/paint/scene/time_format.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <cmath>

namespace smscope {
namespace {

std::optional<int> wholeNumberIn(std::string_view text, int least, int most) {
    const std::optional<double> value = parse_number(trim(text));
    if (!value || *value != std::floor(*value) || *value < least || *value > most) {
        return std::nullopt;
    }
    return static_cast<int>(*value);
}

/// Empty unless `text` is a number and then `unit`.
std::optional<double> numberBefore(std::string_view unit, std::string_view text) {
    text = trim(text);
    if (!text.ends_with(unit)) {
        return std::nullopt;
    }
    return parse_number(trim(text.substr(0, text.size() - unit.size())));
}

QSize parseFigureSize(const std::string& text) {
    constexpr int least = 64;
    constexpr int most = 32'000;
    // The font shows a typed x as a multiplication sign, which people then type too.
    const std::string lower = QString::fromStdString(text).toLower().replace(QChar(0xd7), 'x').toStdString();
    const std::vector<std::string_view> parts = split(lower, 'x');
    const auto width = parts.size() == 2 ? wholeNumberIn(parts[0], least, most) : std::nullopt;
    const auto height = parts.size() == 2 ? wholeNumberIn(parts[1], least, most) : std::nullopt;
    if (!width || !height) {
        fail(ErrorKind::usage,
             "'{}' is not a size: write it as 1600x900, with each side from {} to {} pixels.", text, least,
             most);
    }
    return {*width, *height};
}

double parseMillimetres(std::string_view text) {
    text = trim(text);
    for (const auto& [unit, mm] : {std::pair{"mm", 1.0}, {"cm", 10.0}, {"in", 25.4}, {"pt", 25.4 / 72}}) {
        const std::optional<double> value = numberBefore(unit, text);
        if (value && *value * mm >= 10 && *value * mm <= 5000) {
            return *value * mm;
        }
    }
    fail(ErrorKind::usage, "'{}' is not a width: write it as 85mm, 8.5cm, 3.3in or 240pt, from 10 mm to 5 m.",
         text);
}

double parsePoints(std::string_view text) {
    text = trim(text);
    const std::optional<double> value = numberBefore(text.ends_with("pt") ? "pt" : "", text);
    if (!value || *value < 2 || *value > 500) {
        fail(ErrorKind::usage, "'{}' is not a font size: give it in points, from 2 to 500.", text);
    }
    return *value;
}

struct Moment {
    double value = 0;
    TimeUnit unit = TimeUnit::nanoseconds;
};

std::optional<Moment> parseMoment(std::string_view text) {
    text = trim(text);
    if (text.empty()) {
        return std::nullopt;
    }
    if (const std::optional<double> cycles = numberBefore("cycles", text)) {
        return Moment{*cycles, TimeUnit::cycles};
    }
    return Moment{parse_time_ns(text)};
}

std::array<std::optional<Moment>, 2> parseMoments(const std::string& text) {
    const size_t colon = text.find(':');
    if (colon == std::string::npos) {
        fail(ErrorKind::usage, "'{}' is not a range: write it as 10us:50us.", text);
    }
    try {
        return {parseMoment(text.substr(0, colon)), parseMoment(text.substr(colon + 1))};
    } catch (const Error& error) {
        fail(ErrorKind::usage, "In the range '{}': {}", text, error.what());
    }
}

TimeWindow parseWindow(const std::string& text, const Scene& scene) {
    const Trace& trace = scene.timeline->trace();
    const auto ticksOf = [&](Moment moment) {
        if (moment.unit == trace.unit || moment.value == 0) {
            return moment.value;
        }
        if (trace.unit == TimeUnit::cycles) {
            fail(ErrorKind::usage, "This trace is timed in cycles: give the range as 0:9000cycles.");
        }
        if (!canShowCycles(scene)) {
            fail(ErrorKind::usage,
                 "This trace is timed in ns, with no clock rate: give the range as 10us:50us.");
        }
        return moment.value * 1000 / trace.devices.front().clock_mhz;
    };
    const auto [from, to] = parseMoments(text);
    const TimeWindow whole = scene.wholeWindow();
    const TimeWindow window{from ? ticksOf(*from) : whole.start, to ? ticksOf(*to) : whole.end};
    if (window.start >= whole.end) {
        fail(ErrorKind::usage, "The range '{}' starts after the trace, which lasts {}.", text,
             format_ticks(static_cast<double>(scene.timeline->time().end), trace.unit));
    }
    if (window.length() < std::max(1.0, 1e-10 * std::abs(window.end)) ||
        std::max(-window.start, window.end) > 1e17) {
        fail(ErrorKind::usage, "The range '{}' must end after it starts, and within a few years.", text);
    }
    return window;
}

std::vector<int> parseSmList(const std::string& text) {
    std::vector<int> sms;
    if (trim(text) == "all") {
        return sms;
    }
    for (const std::string_view part : split(text, ',')) {
        const size_t dash = part.find('-');
        const auto first = wholeNumberIn(part.substr(0, dash), 0, UINT16_MAX);
        const auto last =
            dash == std::string_view::npos ? first : wholeNumberIn(part.substr(dash + 1), 0, UINT16_MAX);
        if (!first || !last || *last < *first) {
            fail(ErrorKind::usage, "'{}' is not a set of SMs: write it as 0-15, 0,4,8-11 or all.", text);
        }
        for (int sm = *first; sm <= *last; ++sm) {
            sms.push_back(sm);
        }
    }
    return sms;
}

const Theme& parseTheme(const std::string& text) {
    if (text == "light") {
        return lightTheme();
    }
    if (text == "dark") {
        return darkTheme();
    }
    if (text == "greyscale" || text == "grayscale") {
        return greyscaleTheme();
    }
    fail(ErrorKind::usage, "'{}' is not a theme: choose light, dark or greyscale.", text);
}

/// The settings that do not depend on the trace.
void applyLooks(const FigureSettings& settings, Figure& figure) {
    if (!settings.size.empty()) {
        figure.size = parseFigureSize(settings.size);
    }
    if (!settings.width.empty()) {
        figure.widthMm = parseMillimetres(settings.width);
    }
    if (!settings.fontSize.empty()) {
        figure.fontPoints = parsePoints(settings.fontSize);
    }
    if (!settings.theme.empty()) {
        figure.scene.theme = parseTheme(settings.theme);
    }
    if (!settings.sms.empty()) {
        figure.scene.sms = parseSmList(settings.sms);
        figure.scene.rowHeight = fitAllRows;
    }
}

} // namespace

void FigureSettings::check() const {
    Figure unused;
    applyLooks(*this, unused);
    if (!range.empty()) {
        parseMoments(range);
    }
}

void FigureSettings::applyTo(Figure& figure) const {
    applyLooks(*this, figure);
    Scene& scene = figure.scene;
    if (!range.empty()) {
        scene.window = parseWindow(range, scene);
    }
    const std::vector<Row>& rows = scene.timeline->rows();
    if (!scene.sms.empty() && std::ranges::find_first_of(rows, scene.sms, {}, &Row::sm) == rows.end()) {
        fail(ErrorKind::usage, "The trace has none of the SMs '{}'{}.", sms,
             rows.empty() ? "" : fmt::format(": its ids run from {} to {}", rows.front().sm, rows.back().sm));
    }
}

std::string rangeText(const Scene& scene) {
    if (scene.timeline->trace().unit == TimeUnit::cycles) {
        return fmt::format("{:.0f}cycles:{:.0f}cycles", scene.window.start, scene.window.end);
    }
    const int decimals = std::clamp(6 - static_cast<int>(std::log10(scene.window.length())), 0, 3);
    return fmt::format("{:.{}f}us:{:.{}f}us", std::max(scene.window.start, 0.0) / 1000, decimals,
                       scene.window.end / 1000, decimals);
}

} // namespace smscope
