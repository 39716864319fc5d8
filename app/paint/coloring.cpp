#include "app/paint/coloring.h"

#include "app/paint/describe.h"
#include "app/support/text.h"
#include "core/base/math.h"
#include "core/base/units.h"
#include "core/timeline/queries.h"

#include <cmath>

namespace smscope {
namespace {

size_t clusterOf(const LaunchTrace& launch, std::uint32_t index) {
    const Dim3 size = launch.cluster;
    if (!launch.grid || launch.grid->count() == 0 || size.count() == 0) {
        return index / std::max<std::int64_t>(size.count(), 1);
    }
    const Dim3 at = launch.grid->position_of(index);
    const Dim3 clusters{ceil_div(launch.grid->x, size.x), ceil_div(launch.grid->y, size.y), 1};
    return static_cast<size_t>(clusters.index_of({at.x / size.x, at.y / size.y, at.z / size.z}));
}

} // namespace

Coloring::Coloring(const Scene& scene, const Geometry& geometry, const Timeline& timeline)
    : m_scene(scene), m_geometry(geometry), m_timeline(timeline), m_shades(scene.theme.series.size()),
      m_faintShade(scene.theme.dark ? 17 : 13), m_unknown(scene.theme.tint(scene.theme.neutral, 0.5).rgb()) {
    const Theme& theme = scene.theme;
    for (size_t layer = 0; layer < m_shades.size(); ++layer) {
        for (int level = 0; level <= shades; ++level) {
            m_shades[layer][level] =
                theme.tint(theme.series[layer], level == 0 ? 0 : 0.16 + 0.84 * level / shades).rgb();
        }
    }
    for (size_t i = 0; i < m_ramp.size(); ++i) {
        m_ramp[i] = theme.rampColor(static_cast<double>(i) / static_cast<double>(m_ramp.size() - 1)).rgb();
    }
    // Among several greys, a paler first wave would read as another launch.
    m_palesFirstWave = scene.options.colorBy == ColorBy::launch && !records_are_warps(timeline.trace()) &&
                       !(theme.greyscale && timeline.kernels().size() > 1);
    if (scene.options.colorBy == ColorBy::duration) {
        m_shortest = INFINITY;
        const auto include = [&](const LaunchSummary& launch) {
            if (launch.longest > 0) {
                m_shortest = std::min(m_shortest, static_cast<double>(launch.shortest));
                m_longest = std::max(m_longest, static_cast<double>(launch.longest));
            }
        };
        // One scale for both panes of a comparison.
        for (const size_t i : geometry.launchesInView) {
            include(scene.timeline->launches()[i]);
        }
        if (scene.hasBaseline()) {
            std::ranges::for_each(scene.reference.timeline->launches(), include);
        }
        m_shortest = std::max(1.0, std::min(m_shortest, m_longest));
        m_longest = std::max(m_longest, m_shortest + 1);
        m_logarithmic = m_longest > 50 * m_shortest;
    }
}

size_t Coloring::layerOf(size_t launch) const {
    const LaunchSummary& summary = m_timeline.launches()[launch];
    return static_cast<unsigned>(m_scene.options.colorBy == ColorBy::stream ? summary.stream
                                                                            : summary.kernel) %
           static_cast<unsigned>(m_shades.size());
}

QRgb Coloring::blockColor(size_t launch, const Block& block) const {
    const LaunchSummary& summary = m_timeline.launches()[launch];
    const auto onRamp = [&](double fraction) {
        return m_ramp[static_cast<size_t>(std::clamp(fraction, 0.0, 1.0) *
                                          static_cast<double>(m_ramp.size() - 1))];
    };
    switch (m_scene.options.colorBy) {
    case ColorBy::launch:
    case ColorBy::stream:
        break;
    case ColorBy::wave:
        return shade(static_cast<size_t>(wave_of(summary, block)) % layers(), shades);
    case ColorBy::cluster:
        return shade(clusterOf(m_timeline.trace().launches[launch], block.index) % layers(), shades);
    case ColorBy::duration: {
        const double duration = std::max(static_cast<double>(block.end - block.start), m_shortest);
        return onRamp(m_logarithmic ? std::log(duration / m_shortest) / std::log(m_longest / m_shortest)
                                    : (duration - m_shortest) / (m_longest - m_shortest));
    }
    case ColorBy::index: {
        const auto& grid = m_timeline.trace().launches[launch].grid;
        const std::int64_t count = grid ? grid->count() : std::ssize(m_timeline.blocks(launch));
        return onRamp(block.index / std::max(1.0, static_cast<double>(count - 1)));
    }
    }
    return block.start < summary.first_end && palesFirstWave(launch) ? faint(launch) : solid(launch);
}

bool Coloring::palesFirstWave(size_t launch) const {
    return m_palesFirstWave &&
           m_timeline.launches()[launch].last_start >= m_timeline.launches()[launch].first_end;
}

std::vector<QColor> Coloring::ramp() const {
    std::vector<QColor> colors;
    for (size_t i = 0; i < m_ramp.size(); i += 3) {
        colors.emplace_back(m_ramp[i]);
    }
    return colors;
}

/// For each colour in view, the kernel or stream that takes the most time.
void Coloring::addLayersTo(std::vector<LegendItem>& items) const {
    const bool byStream = m_scene.options.colorBy == ColorBy::stream;
    const std::vector<size_t>& firsts = byStream ? m_timeline.streams() : m_timeline.kernels();
    std::vector<Ticks> times(firsts.size());
    for (const size_t i : m_geometry.launchesInView) {
        const LaunchSummary& launch = m_timeline.launches()[i];
        times[byStream ? launch.stream : launch.kernel] += launch.time.length() + 1;
    }
    std::vector<size_t> shown;
    for (size_t layer = 0; layer < std::min(layers(), times.size()); ++layer) {
        size_t best = layer;
        for (size_t i = layer; i < times.size(); i += layers()) {
            best = times[i] > times[best] ? i : best;
        }
        if (times[best] > 0) {
            shown.push_back(best);
        }
    }
    if (times.size() > layers()) {
        std::ranges::stable_sort(shown, std::greater(), [&](size_t i) { return times[i]; });
    }
    for (const size_t i : shown) {
        const Trace& trace = m_timeline.trace();
        const LaunchTrace& launch = trace.launches[firsts[i]];
        items.push_back({byStream ? streamLabel(trace, launch.device, launch.process, launch.stream)
                                  : plainText(launch.name),
                         {QColor(shade(i % layers(), shades))},
                         {}});
    }
    if (std::ranges::count_if(times, [](Ticks time) { return time > 0; }) > std::ssize(shown)) {
        items.insert(items.begin(), {QStringLiteral("colours repeat"), {}, {}});
    }
}

std::vector<LegendItem> Coloring::legend() const {
    const Words words = wordsOf(m_timeline);
    const Pane* pane = m_geometry.panes.empty() ? nullptr : &m_geometry.panes.back();
    const bool hasBars = pane != nullptr && !pane->open.empty();
    bool inferred = false;
    bool estimated = false;
    bool unknown = false;
    for (const size_t i : m_geometry.launchesInView) {
        const BlockDetail detail = m_timeline.trace().launches[i].detail;
        const bool placed = m_timeline.launches()[i].slots > 0;
        inferred = inferred || detail == BlockDetail::ends_inferred;
        estimated = estimated || (detail == BlockDetail::on_demand && placed);
        unknown = unknown || !placed;
    }

    // What matters most comes first, since a narrow picture drops items from the end.
    std::vector<LegendItem> items;
    if (inferred || estimated) {
        items.push_back({!estimated  ? "ends inferred"
                         : !inferred ? "layout estimated"
                                     : "partly inferred",
                         {},
                         {}});
    }
    if (unknown) {
        items.push_back({plainText(words.block) + "s not recorded", {QColor(m_unknown)}, {}});
    }
    std::vector<LegendItem> shading;
    switch (hasBars ? m_scene.options.colorBy : ColorBy::launch) {
    case ColorBy::launch:
    case ColorBy::stream: {
        const std::vector<size_t>& inView = m_geometry.launchesInView;
        const auto waved = std::ranges::find_if(inView, [&](size_t i) { return palesFirstWave(i); });
        if (hasBars && waved != inView.end()) {
            shading.push_back(
                {inView.size() > 1 ? "faint: first wave" : "first wave", {QColor(faint(*waved))}, {}});
        }
        if (pane != nullptr && !hasBars && !inView.empty()) {
            shading.push_back(
                {QStringLiteral("faint: mean, solid: minimum"), {QColor(faint(inView.front()))}, {}});
        }
        break;
    }
    case ColorBy::wave: {
        std::int64_t waves = 1;
        for (const size_t i : m_geometry.launchesInView) {
            waves = std::max(waves, ceil_div<std::int64_t>(std::ssize(m_timeline.blocks(i)),
                                                           m_timeline.launches()[i].wave_size));
        }
        for (size_t wave = 0; wave < std::min(static_cast<size_t>(waves), layers()); ++wave) {
            const QString repeats = static_cast<size_t>(waves) > wave + layers()
                                        ? QStringLiteral(", %1…").arg(wave + 1 + layers())
                                        : QString();
            items.push_back({(wave == 0 ? "wave " : "") + QString::number(wave + 1) + repeats,
                             {QColor(shade(wave, shades))},
                             {}});
        }
        return items;
    }
    case ColorBy::duration: {
        const TimeFormat format(m_scene);
        items.push_back({"duration " + format.length(m_shortest), ramp(),
                         format.length(m_longest) + (m_logarithmic ? " (log)" : "")});
        return items;
    }
    case ColorBy::index:
        items.push_back({plainText(words.block) + " index: first", ramp(), QStringLiteral("last")});
        return items;
    case ColorBy::cluster:
        items.push_back(
            {QStringLiteral("one colour per cluster"), m_scene.theme.series, QStringLiteral("repeating")});
        return items;
    }
    addLayersTo(items);
    items.insert(items.end(), shading.begin(), shading.end());
    const auto holdsCopies = [&](size_t track) { return m_timeline.tracks()[track].has_copies; };
    if (std::ranges::any_of(m_geometry.tracks, holdsCopies)) {
        items.insert(items.begin(), {QStringLiteral("copy"), {m_scene.theme.neutral}, {}});
    }
    if (hasBars && m_geometry.bandHeight > 0) {
        items.push_back({"thin band: resident " + metricName(m_timeline), {}, {}});
    }
    return items;
}

} // namespace smscope
