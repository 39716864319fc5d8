#pragma once

#include "app/paint/geometry.h"

#include <array>

namespace smscope {

struct LegendItem {
    QString label;
    std::vector<QColor> colors; ///< None for a note, one for a swatch, more for a ramp...
    QString rampEnd;            ///< ...which runs from `label` to this.
    enum Mark { swatch, line, dashes } mark = swatch;
};

/// Which colour each block and launch of one timeline gets.
class Coloring {
public:
    static constexpr int shades = 32;

    Coloring(const Scene& scene, const Geometry& geometry, const Timeline& timeline);

    /// Launches of one layer share a colour, in residency and in the stack of occupancy.
    [[nodiscard]] size_t layerOf(size_t launch) const;
    [[nodiscard]] size_t layers() const { return m_shades.size(); }
    /// From the background, through the palest that can be seen at 1, to the full colour at `shades`.
    [[nodiscard]] QRgb shade(size_t layer, int level) const { return m_shades[layer][level]; }
    [[nodiscard]] QRgb solid(size_t launch) const { return shade(layerOf(launch), shades); }
    [[nodiscard]] QRgb faint(size_t launch) const { return shade(layerOf(launch), m_faintShade); }
    /// For a launch of which nothing is known but that it ran.
    [[nodiscard]] QRgb unknown() const { return m_unknown; }
    [[nodiscard]] QRgb blockColor(size_t launch, const Block& block) const;
    /// For text on `fill`.
    [[nodiscard]] static QRgb inkOn(QRgb fill) {
        return 3 * qRed(fill) + 6 * qGreen(fill) + qBlue(fill) > 1280 ? 0xff161616U : 0xffffffffU;
    }
    [[nodiscard]] std::vector<LegendItem> legend() const;

private:
    [[nodiscard]] bool palesFirstWave(size_t launch) const;
    void addLayersTo(std::vector<LegendItem>& items) const;
    [[nodiscard]] std::vector<QColor> ramp() const;

    const Scene& m_scene;
    const Geometry& m_geometry;
    const Timeline& m_timeline;
    std::vector<std::array<QRgb, shades + 1>> m_shades;
    std::array<QRgb, 64> m_ramp{};
    double m_shortest = 0;
    double m_longest = 0;
    bool m_logarithmic = false;
    bool m_palesFirstWave = false;
    int m_faintShade;
    QRgb m_unknown;
};

} // namespace smscope
