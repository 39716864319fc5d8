#pragma once

#include <QImage>
#include <QList>

#include <unordered_map>

namespace smscope {

/// Counts the pixels of each colour, to choose a palette by.
class ColorCounts {
public:
    /// The image has 32 bits a pixel.
    void add(const QImage& image);
    [[nodiscard]] QList<QRgb> commonestFirst() const;

private:
    std::unordered_map<QRgb, qint64> m_counts;
};

} // namespace smscope
