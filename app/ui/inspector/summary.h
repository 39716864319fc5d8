#pragma once

#include "app/support/fact.h"
#include "core/trace/launch_stats.h"

#include <QStringList>

namespace smscope {

/// What the summary says of a trace and one of its launches.
struct Summary {
    QList<Fact> whole; ///< Empty for a trace of one launch.
    QString launchName;
    QList<Fact> launch;
    QList<Fact> details; ///< Of the launch, and folded away at first.
    QStringList notes;
    bool canTimeProbe = false; ///< The launch was measured here, but never timed without its probe.
};

/// Empty `stats` give what is known without them.
Summary summaryOf(const Trace& trace, size_t launch, const LaunchStats& stats);

} // namespace smscope
