#include "app/cli/figure_options.h"

#include "app/cli/common_options.h"
#include "app/paint/bands/band_list.h"
#include "app/paint/scene/option_names.h"
#include "app/paint/scene/time_format.h"
#include "core/analysis/choose_scope.h"
#include "core/base/text.h"

namespace smscope {
namespace {

template <typename Choices>
std::vector<std::string> keysOf(const Choices& choices) {
    std::vector<std::string> keys;
    for (const auto& choice : choices) {
        keys.emplace_back(choice.key);
    }
    return keys;
}

std::vector<std::string> panelChoices() {
    std::vector<std::string> keys = keysOf(panelKinds());
    std::ranges::copy(keysOf(insetKinds()), std::back_inserter(keys));
    return keys;
}

std::vector<FindingKind> allFindingKinds() {
    std::vector<FindingKind> kinds;
    for (int kind = 0; kind <= static_cast<int>(FindingKind::probe_distortion); ++kind) {
        kinds.push_back(static_cast<FindingKind>(kind));
    }
    return kinds;
}

std::vector<std::string> findingChoices() {
    std::vector<std::string> choices{"none"};
    for (const FindingKind kind : allFindingKinds()) {
        choices.emplace_back(to_string(kind));
    }
    return choices;
}

} // namespace

void FigureOptions::addTo(CLI::App& parser) {
    const auto add = [&](const char* name, auto& value, const char* type, const std::string& help) {
        return parser.add_option(name, value, help)->type_name(type)->group("Figure");
    };
    const auto addChoice = [&](const char* name, auto& value, const char* type, const std::string& help,
                               const std::vector<std::string>& keys) {
        return add(name, value, type, help + ": " + join(keys, ", "))
            ->check(CLI::IsMember(keys).description(""));
    };
    addScopeOptions(parser, m_settings.range, m_gpu);
    add("--at", m_settings.at, "TIME", "The moment that the panels sm and chip show: 40us");
    add("--sms", m_settings.sms, "LIST", "The SMs that get a row: 0-15,20 or all");
    add("--size", m_settings.size, "WxH",
        "A PNG's pixels, and the proportions of SVG and PDF; 1600x900 by default");
    add("--width", m_settings.width, "LENGTH", "The printed width: 85mm, 3.3in or 240pt");
    add("--font-size", m_settings.fontSize, "POINTS", "The size of the text as printed");
    add("--theme", m_settings.theme, "NAME", "light, dark or greyscale");
    parser
        .add_option_function<std::string>(
            "--title", [this](const std::string& title) { m_title = title; },
            "Replaces the title; '' leaves it out")
        ->type_name("TEXT")
        ->group("Figure");
    addChoice("--panels", m_panels, "LIST", "What to draw", panelChoices())
        ->delimiter(',')
        ->allow_extra_args(false);
    add("--findings", m_findings, "LIST", "The kinds to mark and explain, such as tail,near_cliff, or none")
        ->check(CLI::IsMember(findingChoices()).description(""))
        ->delimiter(',')
        ->allow_extra_args(false);
    addChoice("--color-by", m_colorBy, "NAME", "What colours a bar", keysOf(colorByNames));
    addChoice("--overlay", m_overlay, "NAME", "What occupancy counts", keysOf(metricNames));
    addChoice("--bars", m_bars, "NAME", "A bar's height, as its share of the SM or in equal slots",
              keysOf(barHeightNames));
    addChoice("--order", m_order, "NAME", "The order of rows", keysOf(rowOrderNames));
    addChoice("--axis", m_axis, "NAME", "The time axis", keysOf(timeUnitNames));
}

void FigureOptions::check() const {
    m_settings.check();
}

Scope FigureOptions::scopeOf(const Trace& trace, const Progress& progress) const {
    return choose_scope(trace, m_settings.range, m_gpu, progress);
}

Scope FigureOptions::scopeOf(const Trace& trace, const Trace& other, const Progress& progress) const {
    // Two runs seldom end together, so a range may lie past the end of one.
    if (is_range_of_times(m_settings.range) && trace.unit == other.unit) {
        const double from = ends_of_range(trace, m_settings.range).front().value_or(0);
        const Ticks end = time_of(trace).end;
        if (from >= static_cast<double>(end) && from < static_cast<double>(time_of(other).end)) {
            return {.time = TimeRange{end, end}};
        }
    }
    return scopeOf(trace, progress);
}

Metric FigureOptions::metric() const {
    Metric metric = Metric::warps;
    readNamed(metricNames, QString::fromStdString(m_overlay), metric);
    return metric;
}

void FigureOptions::applyTo(Figure& figure) const {
    ViewOptions& options = figure.scene.options;
    readNamed(colorByNames, QString::fromStdString(m_colorBy), options.colorBy);
    readNamed(metricNames, QString::fromStdString(m_overlay), options.metric);
    readNamed(barHeightNames, QString::fromStdString(m_bars), options.equalSlots);
    readNamed(rowOrderNames, QString::fromStdString(m_order), options.rowOrder);
    readNamed(timeUnitNames, QString::fromStdString(m_axis), options.cycles);
    for (const BandKind& panel : panelKinds()) {
        options.setShown(panel.key, m_panels.empty() || std::ranges::count(m_panels, panel.key) > 0);
    }
    for (const InsetKind& inset : insetKinds()) {
        if (std::ranges::count(m_panels, inset.key) > 0) {
            figure.insets.insert(inset.key);
        }
    }
    if (!m_settings.at.empty() && !showsMoment(figure.insets)) {
        fail(ErrorKind::usage, "--at is the moment of the panels sm and chip: add one of them to --panels.");
    }
    if (m_title) {
        figure.title = QString::fromStdString(*m_title);
        figure.showTitle = !m_title->empty();
    }
    m_settings.applyTo(figure);

    // The window greys out what a trace cannot show; a command must not quietly draw something else.
    const Timeline& timeline = *figure.scene.timeline;
    if (!m_overlay.empty() && !timeline.knows_shapes() && timeline.metric() != options.metric) {
        fail(ErrorKind::usage,
             "--overlay {} needs the launches' shapes, which this file lacks: give --device and --block, or "
             "--scenario.",
             m_overlay);
    }
    if (!m_bars.empty() && !options.equalSlots && !figure.scene.showsRoom()) {
        fail(ErrorKind::usage,
             "--bars {} needs the launches' shapes, which this file lacks: give --device and --block, or "
             "--scenario.",
             m_bars);
    }
    if (colorByInEffect(figure.scene) != options.colorBy) {
        fail(ErrorKind::usage,
             "--color-by {} needs turns or phases, which this trace lacks. `smscope record --detail loops` "
             "records them.",
             m_colorBy);
    }
    if (!canOrderRows(timeline, options.rowOrder)) {
        fail(ErrorKind::usage,
             "--order {} needs the device's topology, which this trace lacks. `smscope run` measures it.",
             m_order);
    }
    if (!m_axis.empty() && !canShowCycles(figure.scene) &&
        options.cycles != (timeline.trace().unit == TimeUnit::cycles)) {
        fail(ErrorKind::usage, "--axis {} needs the SM clock, which this trace lacks.", m_axis);
    }
}

std::optional<std::vector<FindingKind>> FigureOptions::findingKinds() const {
    if (m_findings.empty()) {
        return std::nullopt;
    }
    std::vector<FindingKind> kinds = allFindingKinds();
    std::erase_if(kinds,
                  [&](FindingKind kind) { return std::ranges::count(m_findings, to_string(kind)) == 0; });
    return kinds;
}

} // namespace smscope
