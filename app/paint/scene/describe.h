#pragma once

#include "app/paint/scene/scene.h"

#include <QList>

namespace smscope {

/// Plain text, for a card or a panel. Names come from files: never show it as rich text.
struct Description {
    QString title;
    QList<std::pair<QString, QString>> rows;

    void add(const QString& label, const QString& value) { rows.emplace_back(label, value); }
};

Description describeBlock(const Scene& scene, BlockRef ref);
/// `inner` is as Selection::inner.
Description describeInner(const Scene& scene, BlockRef ref, size_t inner);
/// Warps of one block, which ran during `life`.
Description describeWarps(const Scene& scene, BlockRef ref, const std::vector<int>& warps, TimeRange life);
Description describeLaunch(const Scene& scene, size_t index);
Description describeSpan(const Scene& scene, size_t index);
Description describeRange(const Scene& scene, TimeRange range);
/// What one of Timeline::rows() held during `time`.
Description describeRow(const Scene& scene, size_t index, TimeWindow time);
/// The selected turn or phase, else the block, else the range, else the launch; empty when nothing is
/// selected.
Description describeSelection(const Scene& scene);

} // namespace smscope
