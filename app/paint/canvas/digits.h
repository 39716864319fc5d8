#pragma once

#include <QRgb>

#include <array>
#include <cstdint>
#include <vector>

namespace smscope {

/// The ten digits as lists of inked pixels. Shaping each of thousands of labels would take the whole frame.
class Digits {
public:
    explicit Digits(int fontPixels);
    /// Made once for each size and thread.
    static const Digits& ofSize(int fontPixels);

    /// Ink may reach one line above and below this.
    [[nodiscard]] int height() const { return m_height; }
    /// Draws nothing unless all of the number fits in `room` pixels.
    void draw(std::uint32_t number, QRgb* topLeft, qsizetype stride, int room, QRgb color) const;

private:
    struct Dot {
        std::int16_t x = 0;
        std::int16_t y = 0;
        std::uint32_t alpha = 0;
    };

    std::array<std::vector<Dot>, 10> m_dots;
    std::array<int, 10> m_advances{};
    int m_height;
};

} // namespace smscope
