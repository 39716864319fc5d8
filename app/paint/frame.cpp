#include "app/paint/frame.h"

#include "app/paint/describe.h"
#include "app/support/text.h"
#include "core/timeline/queries.h"

#include <cmath>

namespace smscope {

int Painting::peak() const {
    int most = 1;
    for (const Timeline* timeline : {scene.timeline.get(), scene.reference.timeline.get()}) {
        for (size_t d = 0; timeline != nullptr && d < timeline->devices().size(); ++d) {
            // Inferred ends can overfill an SM for a moment, which must not shrink all the rest.
            const DeviceSummary& device = timeline->devices()[d];
            most = std::max(most, std::min(device.peak, device.capacity));
        }
    }
    return most;
}

QRectF Painting::gutter(const QRectF& rect) const {
    const double left = geometry.bounds.left();
    return {left, rect.top(), geometry.left - left - 0.6 * scene.fontPixels, rect.height()};
}

QString Painting::roleOf(const Pane& pane) const {
    if (!scene.reference.timeline) {
        return {};
    }
    const Timeline& timeline = *pane.timeline;
    const QString length = TimeFormat(scene).length(static_cast<double>(timeline.time().length()));
    const QString source = plainText(to_string(timeline.source()));
    if (scene.hasBaseline()) {
        return QStringLiteral("%1 (%2), %3").arg(pane.isReference ? "Baseline" : "Current", source, length);
    }
    if (!pane.isReference) {
        return QStringLiteral("%1, %2").arg(capitalized(to_string(timeline.source())), length);
    }
    const QString error = scene.reference.error ? QStringLiteral(", error %1%")
                                                      .arg(100 * *scene.reference.error, 0, 'f',
                                                           *scene.reference.error < 0.01 ? 2 : 1)
                                                : QString();
    return QStringLiteral("Predicted (%1), %2%3").arg(source, length, error);
}

void Painting::legend(QRectF rect, std::vector<LegendItem> items) const {
    const double em = scene.fontPixels;
    const double longestLabel = items.size() > 3 ? 14 * em : 26 * em;
    const auto labelWidth = [&](const QString& label) {
        return std::min(ink.widthOf(label, Ink::small), longestLabel);
    };
    const auto swatchWidth = [&](const LegendItem& item) {
        return item.colors.empty()               ? 0
               : item.colors.size() > 1          ? 5.5 * em
               : item.mark == LegendItem::swatch ? 0.85 * em
                                                 : 1.3 * em;
    };
    double total = 0;
    for (size_t i = 0; i < items.size(); ++i) {
        const LegendItem& item = items[i];
        const double width = em + labelWidth(item.label) +
                             (item.colors.empty() ? 0 : swatchWidth(item) + 0.4 * em) +
                             (item.rampEnd.isEmpty() ? 0 : labelWidth(item.rampEnd) + 0.4 * em);
        if (total + width > rect.width()) {
            items.resize(i);
            break;
        }
        total += width;
    }

    double x = rect.right() - total;
    const auto write = [&](const QString& label) {
        // Kernels' names often differ only near their ends.
        ink.text({x, rect.top(), labelWidth(label), rect.height()}, Qt::AlignLeft, label, theme.mutedText,
                 Ink::small, Qt::ElideMiddle);
        x += labelWidth(label);
    };
    for (const LegendItem& item : items) {
        x += em;
        if (!item.rampEnd.isEmpty()) {
            write(item.label);
            x += 0.4 * em;
        }
        if (!item.colors.empty()) {
            QRectF swatch(std::round(x), std::round(rect.center().y() - 0.42 * em),
                          std::round(swatchWidth(item)), std::round(0.85 * em));
            if (item.mark != LegendItem::swatch) {
                swatch = {swatch.left(), swatch.center().y() - 1, swatch.width(), 1.5};
            }
            for (size_t i = 0; i < item.colors.size(); ++i) {
                ink.fill(swatch.adjusted(swatch.width() * static_cast<double>(i) /
                                             static_cast<double>(item.colors.size()),
                                         0, 0, 0),
                         item.colors[i]);
            }
            if (item.mark == LegendItem::dashes) {
                ink.fill(swatch.adjusted(0.5 * em, -1, -0.5 * em, 1), theme.background);
            }
            x += swatchWidth(item) + 0.4 * em;
        }
        write(item.rampEnd.isEmpty() ? item.label : item.rampEnd);
    }
}

RowSampler::RowSampler(const Timeline& timeline, const Columns& columns, size_t rows)
    : m_timeline(timeline), m_columns(columns),
      m_blur(std::clamp(static_cast<double>(rows) / rowsPerBlur, 1.0, 4.0)), m_samples(columns.count) {}

void RowSampler::findUnplaced(int device) {
    m_device = device;
    m_unplaced.clear();
    const StepSeries& series = m_timeline.devices()[device].unplaced;
    if (series.empty()) {
        return;
    }
    series.sample(m_columns, m_blur, m_samples);
    for (int x = 0; x < m_columns.count; ++x) {
        const Sample running = m_samples[x];
        if (running.mean <= 0) {
            continue;
        }
        const LaunchSummary& launch = m_timeline.launches()[running.owner];
        if (launch.mean_resident <= 0) {
            m_unplaced.push_back({x, {-running.mean, 0, running.owner}, SIZE_MAX});
            continue;
        }
        const double reached = std::min(launch.mean_resident, sm_count_of(m_timeline, device));
        const double level = launch.mean_resident / reached * launch.weight;
        m_unplaced.push_back({x,
                              {static_cast<float>(level * running.mean),
                               running.low > 0 ? static_cast<std::uint32_t>(level) : 0, running.owner},
                              static_cast<size_t>(reached)});
    }
}

std::span<const Sample> RowSampler::sample(size_t index) {
    const Row& row = m_timeline.rows()[index];
    if (row.device != m_device) {
        findUnplaced(row.device);
    }
    row.residency.sample(m_columns, m_blur, m_samples);
    const size_t place = index - m_timeline.devices()[row.device].first_row;
    for (const Unplaced& unplaced : m_unplaced) {
        if (m_samples[unplaced.column].mean == 0 && place < unplaced.rowsReached) {
            m_samples[unplaced.column] = unplaced.sample;
        }
    }
    return m_samples;
}

void shadeColumns(const Painting& frame, const Coloring& coloring, std::span<const Sample> samples,
                  std::span<QRgb> colors) {
    const float perLevel = Coloring::shades / static_cast<float>(frame.peak());
    size_t owner = SIZE_MAX;
    size_t layer = 0;
    for (size_t x = 0; x < samples.size(); ++x) {
        const Sample sample = samples[x];
        if (sample.mean > 0) {
            if (sample.owner != owner) {
                owner = sample.owner;
                // In greys, a shade cannot tell both the launch and the level.
                layer = frame.theme.greyscale ? 0 : coloring.layerOf(owner);
            }
            colors[x] = coloring.shade(
                layer, std::clamp(static_cast<int>(sample.mean * perLevel + 0.5F), 1, Coloring::shades));
        } else if (sample.mean < 0) {
            colors[x] = coloring.unknown();
        }
    }
}

} // namespace smscope
