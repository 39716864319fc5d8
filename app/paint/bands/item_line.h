#pragma once

#include "app/paint/picture/painting.h"
#include "core/timeline/gallop.h"

#include <algorithm>

namespace smscope {

// A line of items, such as a stream's launches or a thread's calls. Each has a `time`, and they are in order
// and never overlap, so all of this costs searches and pixels, however many there are.

template <typename Item>
auto firstEndingFrom(const std::vector<Item>& items, double time) {
    return std::ranges::partition_point(
        items, [&](const Item& item) { return static_cast<double>(item.time.end) < time; });
}

template <typename Item>
bool hasItemIn(const std::vector<Item>& items, TimeWindow window) {
    const auto item = firstEndingFrom(items, window.start);
    return item != items.end() && static_cast<double>(item->time.start) < window.end;
}

/// The item in `pixel`, or else one within two pixels of it.
template <typename Item>
const Item* itemNear(const std::vector<Item>& items, TimeWindow pixel) {
    const double reach = 2 * pixel.length();
    const auto next = firstEndingFrom(items, pixel.start);
    if (next != items.end() && static_cast<double>(next->time.start) <= pixel.end + reach) {
        return &*next;
    }
    if (next != items.begin() && static_cast<double>(next[-1].time.end) >= pixel.start - reach) {
        return &next[-1];
    }
    return nullptr;
}

/// An item as it was drawn.
template <typename Item>
struct ItemBar {
    const Item* item = nullptr;
    QRectF rect;
    QRgb color = 0;
};

/// Each item drawn takes at least a column, and those that end within that are left out.
template <typename Item, typename ColorOf>
std::vector<ItemBar<Item>> paintItemLine(const Painting& painting, const std::vector<Item>& items,
                                         const QRectF& rect, const Columns& columns, ColorOf colorOf) {
    const double columnWidth = rect.width() / columns.count;
    std::vector<QRgb> colors = painting.backdrop(columns);
    std::vector<ItemBar<Item>> bars;
    auto item = items.begin();
    for (int done = 0; done < columns.count; ++item) {
        item = gallop(item, items.end(),
                      [&](const Item& each) { return columns.column_at(each.time.end) < done; });
        if (item == items.end() || columns.column_at(item->time.start) >= columns.count) {
            break;
        }
        const int from = static_cast<int>(std::max<double>(columns.column_at(item->time.start), done));
        const int to =
            std::max(from + 1, qRound(std::min<double>(columns.column_at(item->time.end), columns.count)));
        const int gap = to - from > 3 && to < columns.count ? 1 : 0;
        const QRgb color = colorOf(*item);
        std::fill(colors.begin() + from, colors.begin() + to - gap, color);
        bars.push_back(
            {&*item,
             {rect.left() + from * columnWidth, rect.top(), (to - from) * columnWidth, rect.height()},
             color});
        done = to;
    }
    painting.canvas->line(rect, colors);
    return bars;
}

} // namespace smscope
