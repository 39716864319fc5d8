#include "app/model/counterpart.h"

#include "app/support/text.h"
#include "app/support/workers.h"
#include "core/run/replay.h"

namespace smscope {
namespace {

PredictedPicture predictionOf(const Trace& measured, Metric metric, const Progress& progress) {
    Prediction prediction = predict(measured, progress);
    QString account =
        QString("The prediction misses by %1% of the measured length, at the worst launch start or end.")
            .arg(100 * prediction.error, 0, 'f', 1);
    if (source_of(prediction.trace) != Source::simulated) {
        account += " Its block durations are the measured ones.";
    }
    return {make_timeline(std::move(prediction.trace), metric, progress), prediction.error, account};
}

} // namespace

Counterpart::Counterpart(Session& session, Analysis& analysis, Workers& workers) : m_session(session) {
    workers.watch(m_worker);
    connect(&analysis, &Analysis::begun, this, &Counterpart::update);
    connect(&analysis, &Analysis::cleared, this, [this] {
        m_worker.cancelAll();
        if (m_predicts) {
            setPredicts(false);
        }
    });
}

void Counterpart::setBaseline(TimelinePtr baseline) {
    m_baseline = std::move(baseline);
    if (m_baseline) {
        m_predicts = false;
    }
    restart();
}

void Counterpart::setPredicts(bool predicts) {
    m_predicts = predicts;
    if (predicts) {
        m_baseline.reset();
    }
    restart();
}

bool Counterpart::canPredict() const {
    return m_session.picture() && m_session.picture()->source() != Source::simulated;
}

void Counterpart::restart() {
    m_worker.cancelAll();
    Q_EMIT changed();
    update();
}

void Counterpart::update() {
    if (!m_session.picture()) {
        return;
    }
    if (m_baseline) {
        compareWithBaseline();
    } else if (m_predicts) {
        predictPicture();
    }
}

void Counterpart::compareWithBaseline() {
    const auto work = [baseline = m_baseline, picture = m_session.picture()](const Progress& progress) {
        return compare(baseline->trace(), picture->trace(), progress);
    };
    const auto done = [this](const Comparison& comparison) { Q_EMIT compared(comparison); };
    const auto failed = [this](const Error& error) { Q_EMIT notCompared(messageOf(error)); };
    m_worker.supersede({"Comparing", work, done, failed}, analysisGrace);
}

void Counterpart::predictPicture() {
    const std::shared_ptr<const Trace> trace = m_session.picture()->shared_trace();
    if (!canPredict() || is_what_if(*trace)) {
        m_worker.cancelAll();
        Q_EMIT predicted({.account = "No prediction: this picture already is the model's."});
        return;
    }
    const auto work = [trace, metric = m_session.metric()](const Progress& progress) {
        return predictionOf(*trace, metric, progress);
    };
    const auto done = [this](const PredictedPicture& prediction) { Q_EMIT predicted(prediction); };
    const auto failed = [this](const Error& error) {
        Q_EMIT predicted({.account = "No prediction: " + messageOf(error)});
    };
    m_worker.supersede({"Predicting", work, done, failed}, analysisGrace);
}

} // namespace smscope
