#pragma once

#include "app/model/fix.h"
#include "app/support/fact.h"
#include "core/trace/trace.h"

#include <QStringList>

namespace smscope {

/// What the summary says of a trace and one of its launches.
struct Summary {
    QList<Fact> whole; ///< Empty for a trace of one launch.
    QString launchName;
    QList<Fact> launch;
    QList<Fact> details; ///< Of the launch, and folded away at first.
    QStringList notes;
    QList<Fix> fixes;          ///< What the window can do about the notes.
    bool canTimeProbe = false; ///< The launch was measured here, but never timed without its probe.
    bool hasRanges = false;    ///< The launch has turns or phases.
};

/// Only the trace's notes if it has no such launch. Slow for a launch of many blocks.
Summary summaryOf(const Trace& trace, size_t launch);

} // namespace smscope
