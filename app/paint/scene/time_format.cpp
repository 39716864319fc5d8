#include "app/paint/scene/time_format.h"

#include <QLocale>

#include <array>
#include <cmath>

namespace smscope {

double roundStep(double step) {
    const double decade = std::pow(10.0, std::floor(std::log10(step)));
    for (const double multiple : {1.0, 2.0, 5.0}) {
        if (multiple * decade >= step * (1 - 1e-9)) {
            return multiple * decade;
        }
    }
    return 10 * decade;
}

bool canShowCycles(const Scene& scene) {
    if (!scene.timeline || scene.timeline->trace().unit != TimeUnit::nanoseconds) {
        return false;
    }
    const std::vector<Device>& devices = scene.timeline->trace().devices;
    return !devices.empty() && devices.front().clock_mhz > 0;
}

TimeFormat::TimeFormat(const Scene& scene) : m_unit(scene.timeline->trace().unit) {
    if (scene.options.cycles && canShowCycles(scene)) {
        m_unit = TimeUnit::cycles;
        m_unitsPerTick = scene.timeline->trace().devices.front().clock_mhz / 1000;
    }
}

QString TimeFormat::length(double ticks) const {
    return QString::fromStdString(format_ticks(ticks * m_unitsPerTick, m_unit));
}

QString TimeFormat::instant(double ticks, double resolution) const {
    const double step = std::pow(10.0, std::floor(std::log10(std::max(resolution * m_unitsPerTick, 1.0))));
    return label(ticks * m_unitsPerTick, std::abs(ticks * m_unitsPerTick), step);
}

QString TimeFormat::label(double value, double largest, double step) const {
    static const QLocale english(QLocale::English);
    static constexpr std::array times{" ns", " µs", " ms", " s"};
    static constexpr std::array cycles{" cycles", "k cycles", "M cycles", "G cycles"};
    size_t unit = 0;
    double size = 1;
    while (unit + 1 < times.size() && largest >= size * 1000 && step >= size) {
        ++unit;
        size *= 1000;
    }
    const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step / size) - 1e-9)));
    const QString suffix = QString::fromUtf8((m_unit == TimeUnit::cycles ? cycles : times)[unit]);
    if (value == 0) {
        return '0' + suffix.mid(suffix.indexOf(' '));
    }
    return english.toString(value / size, 'f', decimals) + suffix;
}

std::vector<Tick> TimeFormat::ticks(TimeWindow window, double spacing) const {
    const double step = roundStep(std::max(spacing * m_unitsPerTick, 1.0));
    const double largest = std::max(std::abs(window.start), std::abs(window.end)) * m_unitsPerTick;
    const double first = std::ceil(window.start * m_unitsPerTick / step);
    const auto count = static_cast<int>(std::floor(window.end * m_unitsPerTick / step) - first) + 1;
    std::vector<Tick> ticks;
    for (int i = 0; i < count; ++i) {
        const double value = (first + i) * step;
        ticks.push_back({value / m_unitsPerTick, label(value, largest, step)});
    }
    return ticks;
}

} // namespace smscope
