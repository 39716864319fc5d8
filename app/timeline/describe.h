#pragma once

#include "app/timeline/scene.h"

#include <QList>

namespace smscope {

/// Plain text, for a tooltip or a panel. Names come from files: never show it as rich text.
struct Description {
    QString title;
    QList<std::pair<QString, QString>> rows;
};

Description describeBlock(const Scene& scene, BlockRef ref);
Description describeLaunch(const Scene& scene, size_t launch);
Description describeSpan(const Scene& scene, size_t span);
Description describeRange(const Scene& scene, TimeRange range);
/// The selected block, else the range, else the launch; empty when nothing is selected.
Description describeSelection(const Scene& scene);

/// "1,188 blocks × 128 threads, 32 registers, 44,000 B shared memory"; leaves out what is unknown.
QString launchParameters(const Trace& trace, const LaunchTrace& launch);

} // namespace smscope
