#include "app/ui/knobs/knob_scale.h"

#include "app/support/text.h"
#include "core/base/math.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/occupancy/advice.h"
#include "core/occupancy/smem_config.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace smscope {
namespace {

/// About one for each pixel of a slider, so that the mouse can reach them all.
constexpr int mostKnobStops = 256;

std::vector<double> evenStops(const Knob& knob) {
    double stride = knob.step > 0 ? knob.step : 1;
    while ((knob.max - knob.min) / stride > mostKnobStops) {
        stride *= 2;
    }
    std::vector<double> stops;
    for (int i = 0; i <= mostKnobStops; ++i) {
        stops.push_back((std::ceil(knob.min / stride) + i) * stride);
    }
    return stops;
}

/// Finer among small sizes, where occupancy takes most of its steps.
std::vector<double> byteStops(const Knob& knob) {
    const auto powerOfTwoBelow = [](double value) {
        return std::exp2(std::floor(std::log2(std::max(value, 1.0))));
    };
    const double finest = std::max({1.0, knob.step, powerOfTwoBelow(knob.max / mostKnobStops)});
    std::vector<double> stops{0};
    while (stops.back() < knob.max) {
        stops.push_back(stops.back() + std::max(finest, powerOfTwoBelow(stops.back() / 32)));
    }
    return stops;
}

/// Round numbers, about evenly spread over each decade.
std::vector<double> logarithmicStops(const Knob& knob) {
    constexpr int stopsPerDecade = 30;
    const double step = knob.step > 0 ? knob.step : 1;
    const double lowest = std::max(knob.min, step);
    const int count = static_cast<int>(std::log10(std::max(knob.max / lowest, 1.0)) * stopsPerDecade);
    const double firstDecade = std::floor(std::log10(lowest));
    std::vector<double> stops;
    for (int i = 0; i <= count + stopsPerDecade; ++i) {
        const double value = std::pow(10, firstDecade + double(i) / stopsPerDecade);
        const double secondDigit = std::pow(10, std::floor(std::log10(value)) - 1);
        stops.push_back(std::round(std::round(value / secondDigit) * secondDigit / step) * step);
    }
    return stops;
}

QString knobNumberText(double value) {
    return QString::number(value, 'g', 15);
}

QString knobUnit(const Knob& knob) {
    return knob.kind == Knob::Kind::microseconds ? QString("µs") : toQt(knob.unit);
}

} // namespace

std::vector<double> knobStops(const Knob& knob, const std::vector<double>& landmarks) {
    std::vector<double> stops;
    for (const std::string& choice : knob.choices) {
        if (const auto number = parse_number(choice)) {
            stops.push_back(*number);
        }
    }
    if (stops.empty()) {
        stops = knob.kind == Knob::Kind::bytes ? byteStops(knob)
                : knob.logarithmic             ? logarithmicStops(knob)
                                               : evenStops(knob);
        stops.insert(stops.end(), landmarks.begin(), landmarks.end());
        std::erase_if(stops, [&](double stop) { return stop < knob.min || stop > knob.max; });
        stops.insert(stops.end(), {knob.min, knob.max});
    }
    std::ranges::sort(stops);
    stops.erase(std::unique(stops.begin(), stops.end()), stops.end());
    return stops;
}

int nearestStop(const std::vector<double>& stops, double value) {
    const auto nearest =
        std::ranges::min_element(stops, {}, [&](double stop) { return std::abs(stop - value); });
    return static_cast<int>(nearest - stops.begin());
}

std::vector<double> knobTicks(const Knob& knob, const Device& device, const BlockShape& shape) {
    std::vector<double> ticks;
    if (!device.arch.known()) {
        return ticks;
    }
    if (knob.key == "grid") {
        constexpr int markedWaves = 6;
        const int wave = predicted_occupancy(device.arch, shape).blocks_per_sm * device.sm_count;
        for (int waves = 1; wave > 0 && waves <= markedWaves; ++waves) {
            ticks.push_back(double(wave) * waves);
        }
    }
    const std::vector<CurvePoint> curve = occupancy_curve(device.arch, shape, knob.key);
    for (size_t i = 1; i < curve.size(); ++i) {
        if (curve[i].blocks_per_sm < curve[i - 1].blocks_per_sm) {
            ticks.push_back(round_down(curve[i].value - 1, std::max(1, static_cast<int>(knob.step))));
        } else if (curve[i].blocks_per_sm > curve[i - 1].blocks_per_sm) {
            ticks.push_back(curve[i].value);
        }
    }
    std::erase_if(ticks, [&](double tick) { return tick < knob.min || tick > knob.max; });
    return ticks;
}

bool isExpression(const Knob& knob) {
    static const QRegularExpression literal(R"(^-?[\d.]*(e[-+]?\d+|(x\d+)*)$)");
    return knob.kind != Knob::Kind::choice && knob.kind != Knob::Kind::flag &&
           !literal.match(toQt(knob.text)).hasMatch();
}

QString knobDisplayText(const Knob& knob) {
    if (knob.text.empty() || isExpression(knob)) {
        return toQt(knob.text);
    }
    QString text = toQt(knob.text);
    if (const auto number = parse_number(knob.text);
        number && std::abs(*number) < 1e15 && *number == std::floor(*number)) {
        const auto whole = static_cast<std::int64_t>(*number);
        if (knob.kind == Knob::Kind::bytes) {
            return toQt(format_bytes(whole));
        }
        text = toQt(format_count(whole));
    }
    QString unit = knobUnit(knob);
    if (text == "1" && knob.kind == Knob::Kind::count && unit.endsWith('s')) {
        unit.chop(1);
    }
    return unit.isEmpty() || unit == "%" ? text + unit : text + ' ' + unit;
}

QString knobInputText(const Knob& knob, QString typed) {
    static const QRegularExpression grouped(R"(^\d{1,3}(,\d{3})+(\.\d+)?( ?\pL*)$)");
    typed = typed.trimmed();
    if (const QString unit = knobUnit(knob); knob.kind != Knob::Kind::bytes && !unit.isEmpty()) {
        typed.remove(QRegularExpression(R"((?<=\d) ?)" + QRegularExpression::escape(unit) + "?$"));
    }
    if (grouped.match(typed).hasMatch()) {
        typed.remove(',');
    }
    return typed;
}

QString knobValueText(const Knob& knob, double value) {
    QStringList sides = toQt(knob.text).split('x');
    if (sides.size() < 2 || isExpression(knob)) {
        return knobNumberText(value);
    }
    sides.removeLast();
    for (const QString& side : std::as_const(sides)) {
        value /= std::max(1.0, side.toDouble());
    }
    return sides.join('x') + 'x' + knobNumberText(std::max(1.0, std::round(value)));
}

} // namespace smscope
