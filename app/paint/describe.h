#pragma once

#include "app/paint/scene.h"

#include <QList>

namespace smscope {

/// Plain text, for a tooltip or a panel. Names come from files: never show it as rich text.
struct Description {
    QString title;
    QList<std::pair<QString, QString>> rows;
};

Description describeBlock(const Scene& scene, BlockRef ref);
Description describeLaunch(const Scene& scene, size_t index);
Description describeSpan(const Scene& scene, size_t index);
Description describeRange(const Scene& scene, TimeRange range);
/// The selected block, else the range, else the launch; empty when nothing is selected.
Description describeSelection(const Scene& scene);

/// "1,188 blocks × 128 threads, 32 registers, 44,000 B shared memory"; leaves out what is unknown.
QString launchParameters(const Trace& trace, const LaunchTrace& launch);

/// The vendor's words for the timeline's first device; a block is a wave in a trace of waves.
Words wordsOf(const Timeline& timeline);
/// "SM 6" or "SE0 CU6".
QString smLabel(const Timeline& timeline, int device, int sm);
/// "GPC 3" or "group 3".
QString groupLabel(const Timeline& timeline, RowOrder order, int group);
/// "GPU 1", by the driver's number where that is known and unique.
QString deviceLabel(const Trace& trace, size_t device);
/// "stream 7", with its GPU and process where the trace has several.
QString streamLabel(const Trace& trace, int device, int process, std::int64_t stream);
/// "warps", "shared memory"
QString metricName(const Timeline& timeline);
/// "20", "220 KiB"
QString metricAmount(const Timeline& timeline, double level);

} // namespace smscope
