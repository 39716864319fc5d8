#include "app/paint/canvas/area_raster.h"

#include "core/base/math.h"

#include <cstring>

namespace smscope {

inline void AreaRaster::Group::measure(const ByColumn<Sample>& samples, float pixelsPerLevel,
                                       const ByColumn<float>& claimPerLevel) {
    // Taken out of their bit fields first, which the second loop could not be vectorised around.
    ByColumn<float> means{};
    ByColumn<int> lows{};
    for (size_t i = 0; i < groupSize; ++i) {
        means[i] = samples[i].mean;
        lows[i] = samples[i].low;
    }
    for (size_t i = 0; i < groupSize; ++i) {
        const auto rounded = static_cast<int>(means[i] * pixelsPerLevel + 0.5F);
        // Whatever ran gets a pixel, however brief it was.
        faintHeight[i] = rounded + (static_cast<int>(rounded == 0) & static_cast<int>(means[i] > 0));
        solidHeight[i] = static_cast<int>(static_cast<float>(lows[i]) * pixelsPerLevel + 0.5F);
        claimHeight[i] = static_cast<int>(means[i] * claimPerLevel[i] + 0.5F);
    }
}

inline AreaRaster::ByColumn<QRgb> AreaRaster::Group::colorsAt(int line) const {
    ByColumn<QRgb> colors{};
    for (size_t i = 0; i < groupSize; ++i) {
        const QRgb aboveSolid = line > solidHeight[i] ? ~0U : 0U;
        const QRgb aboveFaint = line > faintHeight[i] ? ~0U : 0U;
        const QRgb filled = (faint[i] & aboveSolid) | (solid[i] & ~aboveSolid);
        const QRgb aboveClaim = line > claimHeight[i] ? ~0U : 0U;
        const QRgb unfilled = (behind[i] & aboveClaim) | (claimed[i] & ~aboveClaim);
        colors[i] = (unfilled & aboveFaint) | (filled & ~aboveFaint);
    }
    return colors;
}

void AreaRaster::setColumns(std::span<const Sample> samples, int height, int peak, const Coloring& coloring,
                            std::span<const QRgb> backdrop) {
    const float pixelsPerLevel = static_cast<float>(height) / static_cast<float>(peak);
    m_columns = samples.size();
    m_groups.resize(ceil_div(m_columns, groupSize));
    // One launch usually owns many groups in a row, so its colours are kept at hand.
    size_t owner = SIZE_MAX;
    ByColumn<QRgb> ownersSolid{};
    ByColumn<QRgb> ownersFaint{};
    ByColumn<QRgb> ownersClaimed{};
    ByColumn<float> ownersClaim{};
    for (size_t i = 0; i < m_groups.size(); ++i) {
        Group& group = m_groups[i];
        const size_t first = i * groupSize;
        ByColumn<Sample> its{};
        if (first + groupSize <= samples.size()) [[likely]] {
            std::memcpy(its.data(), &samples[first], sizeof its);
            std::memcpy(group.behind.data(), &backdrop[first], sizeof group.behind);
        } else {
            std::ranges::copy(samples.subspan(first), its.begin());
            std::ranges::copy(backdrop.subspan(first), group.behind.begin());
        }
        group.solid = ownersSolid;
        group.faint = ownersFaint;
        group.claimed = ownersClaimed;
        if (std::ranges::all_of(its, [&](Sample one) { return one.owner == owner && one.mean >= 0; })) {
            group.measure(its, pixelsPerLevel, ownersClaim);
            continue;
        }
        for (size_t x = 0; x < groupSize; ++x) {
            ownersClaim[x] = coloring.claimPerLevel(its[x].owner) * static_cast<float>(height);
        }
        group.measure(its, pixelsPerLevel, ownersClaim);
        for (size_t x = 0; x < groupSize; ++x) {
            group.solid[x] = coloring.solid(its[x].owner);
            group.faint[x] = coloring.faint(its[x].owner);
            group.claimed[x] = coloring.claimed(group.solid[x]);
            if (its[x].mean < 0) {
                group.faint[x] = coloring.unknown();
                group.faintHeight[x] = height;
            }
        }
        owner = its.back().owner;
        ownersSolid.fill(coloring.solid(owner));
        ownersFaint.fill(coloring.faint(owner));
        ownersClaimed.fill(group.claimed.back());
        ownersClaim.fill(float{ownersClaim.back()});
    }
    findChanges(height);
}

void AreaRaster::findChanges(int height) {
    const auto lines = static_cast<size_t>(std::max(height, 0)) + 1;
    const bool worthLooking = height > 8;
    if (!worthLooking) {
        m_changesAt.assign(lines, 1);
        return;
    }
    m_changesAt.assign(lines, 0);
    char* changesAt = m_changesAt.data();
    for (const Group& group : m_groups) {
        for (size_t x = 0; x < groupSize; ++x) {
            changesAt[std::clamp(group.solidHeight[x], 0, height)] = 1;
            changesAt[std::clamp(group.faintHeight[x], 0, height)] = 1;
            changesAt[std::clamp(group.claimHeight[x], 0, height)] = 1;
        }
    }
}

template <size_t pixelsPerColumn>
void AreaRaster::writeGroups(int line, std::span<QRgb> pixels) const {
    constexpr size_t pixelsPerGroup = pixelsPerColumn * groupSize;
    const size_t wholeGroups = pixels.size() / pixelsPerGroup;
    const Group* groups = m_groups.data();
    for (size_t i = 0; i < wholeGroups; ++i) {
        const ByColumn<QRgb> c = groups[i].colorsAt(line);
        if constexpr (pixelsPerColumn == 1) {
            std::memcpy(&pixels[i * pixelsPerGroup], c.data(), sizeof c);
        } else {
            const std::array doubled{c[0], c[0], c[1], c[1], c[2], c[2], c[3], c[3]};
            std::memcpy(&pixels[i * pixelsPerGroup], doubled.data(), sizeof doubled);
        }
    }
    for (size_t x = wholeGroups * pixelsPerGroup; x < pixels.size(); ++x) {
        pixels[x] = m_groups.back().colorsAt(line)[x % pixelsPerGroup / pixelsPerColumn];
    }
}

void AreaRaster::writeLine(int line, std::span<QRgb> pixels) const {
    if (pixels.size() > m_columns) {
        writeGroups<2>(line, pixels);
    } else {
        writeGroups<1>(line, pixels);
    }
}

} // namespace smscope
