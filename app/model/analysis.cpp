#include "app/model/analysis.h"

#include "app/support/text.h"
#include "app/support/workers.h"

namespace smscope {
namespace {

Explanation explanationOf(const std::shared_ptr<const Trace>& trace, const Progress& progress) {
    const auto use = std::make_shared<const GpuUse>(gpu_use(*trace, progress));
    Explanation explanation{.trace = trace};
    for (const Finding& finding : findings_of(*trace, *use, progress)) {
        explanation.findings.push_back(worded(finding, *trace, Voice::plain));
    }
    if (is_program(*trace)) {
        explanation.splits = split_time(*trace, *use);
        explanation.use = use;
    }
    return explanation;
}

} // namespace

Analysis::Analysis(Session& session, Workers& workers) : m_session(session) {
    for (Worker* worker : {&m_summarizer, &m_explainer, &m_ranker}) {
        workers.watch(*worker);
    }
    // Posted events, the picture's repaint among them, come before a timer.
    m_afterPaint.setSingleShot(true);
    m_afterPaint.setInterval(1);
    connect(&m_afterPaint, &QTimer::timeout, this, [this] {
        summarize();
        explain();
        Q_EMIT begun();
    });
    connect(&session, &Session::pictureChanged, this, &Analysis::followPicture);
    connect(&session, &Session::setupChanged, this, [this] {
        if (m_session.picture() && m_session.currentLaunch() != m_summarizedLaunch) {
            summarize();
        }
    });
}

void Analysis::followPicture(bool sameSubject) {
    if (!sameSubject) {
        for (Worker* worker : {&m_summarizer, &m_explainer, &m_ranker}) {
            worker->cancelAll();
        }
        m_explanation = {};
        setSummary({});
        Q_EMIT cleared();
    }
    if (!m_afterPaint.isActive()) {
        m_afterPaint.start();
    }
}

void Analysis::summarize() {
    m_summarizedLaunch = m_session.currentLaunch();
    const auto work = [trace = m_session.picture()->shared_trace(),
                       launch = m_summarizedLaunch](const Progress&) { return summaryOf(*trace, launch); };
    const auto done = [this](Summary summary) {
        summary.canTimeProbe = summary.canTimeProbe && m_session.target().is_gpu();
        setSummary(std::move(summary));
    };
    const auto failed = [this](const Error& error) { setSummary({.notes = {messageOf(error)}}); };
    m_summarizer.supersede({{}, work, done, failed}, analysisGrace);
}

void Analysis::setSummary(Summary summary) {
    m_summary = std::move(summary);
    Q_EMIT summaryChanged();
}

void Analysis::explain() {
    const auto work = [trace = m_session.picture()->shared_trace()](const Progress& progress) {
        return explanationOf(trace, progress);
    };
    const auto done = [this](Explanation explanation) {
        m_explanation = std::move(explanation);
        Q_EMIT explained(m_explanation);
        rank();
    };
    const auto failed = [this](const Error& error) {
        m_explanation = {};
        Q_EMIT notExplained(messageOf(error));
    };
    m_explainer.supersede({"Looking for findings", work, done, failed}, analysisGrace);
}

void Analysis::rankBy(GroupBy grouping, LaunchFilter filter) {
    m_grouping = grouping;
    m_filter = std::move(filter);
    rank();
}

void Analysis::rank() {
    if (!m_explanation.use) {
        return;
    }
    const auto work = [trace = m_explanation.trace, use = m_explanation.use, grouping = m_grouping,
                       filter = m_filter](const Progress&) {
        return rank_kernels(*trace, *use, grouping, filter);
    };
    const auto done = [this, unit = m_explanation.trace->unit](const std::vector<KernelGroup>& groups) {
        Q_EMIT ranked(groups, unit);
    };
    m_ranker.supersede({"Ranking kernels", work, done});
}

} // namespace smscope
