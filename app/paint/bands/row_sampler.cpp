#include "app/paint/bands/row_sampler.h"

#include "core/timeline/queries.h"

namespace smscope {
namespace {

/// The more rows, the thinner each is, and the wider the summaries that may stand in for dense steps.
double blurFor(size_t rowCount) {
    constexpr double rowsPerBlur = 36;
    return std::clamp(static_cast<double>(rowCount) / rowsPerBlur, 1.0, 4.0);
}

} // namespace

RowSampler::RowSampler(const Timeline& timeline, const Columns& columns, size_t rowCount)
    : m_timeline(timeline), m_columns(columns), m_blur(blurFor(rowCount)), m_samples(columns.count) {}

void RowSampler::findUnplaced(int device) {
    m_device = device;
    m_unplaced.clear();
    const StepSeries& series = m_timeline.devices()[device].unplaced;
    if (series.empty()) {
        return;
    }
    series.sample(m_columns, m_blur, m_samples);
    const double sms = sm_count_of(m_timeline, device);
    for (int column = 0; column < m_columns.count; ++column) {
        const Sample running = m_samples[column]; // Its mean is the share of the column.
        if (running.mean <= 0) {
            continue;
        }
        const LaunchSummary& launch = m_timeline.launches()[running.owner];
        if (launch.mean_resident <= 0) {
            m_unplaced.push_back({column, {.mean = -running.mean, .owner = running.owner}, SIZE_MAX});
            continue;
        }
        const double smsReached = std::min(launch.mean_resident, sms);
        const double level = launch.mean_resident / smsReached * launch.weight;
        const Sample estimate{.mean = static_cast<float>(level * running.mean),
                              .low = running.low > 0 ? static_cast<std::uint32_t>(level) : 0,
                              .owner = running.owner};
        m_unplaced.push_back({column, estimate, static_cast<size_t>(smsReached)});
    }
}

std::span<const Sample> RowSampler::sample(size_t index) {
    const Row& row = m_timeline.rows()[index];
    if (row.device != m_device) {
        findUnplaced(row.device);
    }
    row.residency.sample(m_columns, m_blur, m_samples);
    const size_t placeOnDevice = index - m_timeline.devices()[row.device].first_row;
    for (const Unplaced& unplaced : m_unplaced) {
        if (m_samples[unplaced.column].mean == 0 && placeOnDevice < unplaced.smsReached) {
            m_samples[unplaced.column] = unplaced.sample;
        }
    }
    return m_samples;
}

void shadeColumns(const Painting& painting, const Coloring& coloring, std::span<const Sample> samples,
                  std::span<QRgb> colors) {
    const float shadesPerLevel = Coloring::shades / static_cast<float>(painting.peak());
    size_t owner = SIZE_MAX;
    size_t layer = 0;
    for (size_t x = 0; x < samples.size(); ++x) {
        const Sample sample = samples[x];
        if (sample.mean > 0) {
            if (sample.owner != owner) {
                owner = sample.owner;
                // In greys, a shade cannot tell both the launch and the level.
                layer = painting.theme.greyscale ? 0 : coloring.layerOf(owner);
            }
            const auto shade = static_cast<int>(sample.mean * shadesPerLevel + 0.5F);
            colors[x] = coloring.shade(layer, std::clamp(shade, 1, Coloring::shades));
        } else if (sample.mean < 0) {
            colors[x] = coloring.unknown();
        }
    }
}

} // namespace smscope
