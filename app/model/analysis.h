#pragma once

#include "app/model/session.h"
#include "app/model/summary.h"
#include "app/support/workers.h"
#include "core/analysis/kernel_ranking.h"
#include "core/analysis/time_split.h"
#include "core/text/finding_text.h"

#include <QTimer>

namespace smscope {

/// What stands out in one trace.
struct Explanation {
    std::shared_ptr<const Trace> trace; ///< During a drag, that of a picture before the present one.
    std::vector<WordedFinding> findings;
    std::vector<TimeSplit> splits;     ///< Empty unless the trace is a whole program's.
    std::shared_ptr<const GpuUse> use; ///< Likewise; kept so that ranking anew is quick.
};

/// Works out what the session's picture means, in the background, once the picture has been painted. Each
/// part has a worker of its own, so that a slow one holds up no other.
class Analysis : public QObject {
    Q_OBJECT

public:
    Analysis(Session& session, Workers& workers);

    [[nodiscard]] const Summary& summary() const { return m_summary; }
    [[nodiscard]] const std::vector<WordedFinding>& findings() const { return m_explanation.findings; }
    /// True between a new picture and the start of the work on it.
    [[nodiscard]] bool waiting() const { return m_afterPaint.isActive(); }

    /// How a program's kernels are ranked from now on.
    void rankBy(GroupBy grouping, LaunchFilter filter);

Q_SIGNALS:
    /// All that was known is of another subject.
    void cleared();
    /// The picture has been painted, so other work on it may start too.
    void begun();
    void summaryChanged();
    void explained(const smscope::Explanation& explanation);
    void notExplained(const QString& why);
    void ranked(const std::vector<smscope::KernelGroup>& groups, smscope::TimeUnit unit);

private:
    void followPicture(bool sameSubject);
    void summarize();
    void setSummary(Summary summary);
    void explain();
    void rank();

    Session& m_session;
    Summary m_summary;
    size_t m_summarizedLaunch = 0;
    Explanation m_explanation;
    GroupBy m_grouping = GroupBy::kernel;
    LaunchFilter m_filter;
    QTimer m_afterPaint;
    Worker m_summarizer;
    Worker m_explainer;
    Worker m_ranker;
};

/// How long work on one picture may go on once there is a newer one, so that figures keep coming during a
/// drag.
inline constexpr std::chrono::milliseconds analysisGrace(150);

} // namespace smscope
