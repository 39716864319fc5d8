#pragma once

#include "app/model/analysis.h"
#include "app/support/workers.h"
#include "core/analysis/compare.h"

namespace smscope {

/// The model's schedule for a measured picture.
struct PredictedPicture {
    TimelinePtr timeline; ///< Null when there can be none.
    double error = 0;     ///< See schedule_error().
    QString account;      ///< How well it fits, or why there is none.
};

/// What the picture is set against: a pinned baseline or the model's prediction, never both.
class Counterpart : public QObject {
    Q_OBJECT

public:
    Counterpart(Session& session, Analysis& analysis, Workers& workers);

    /// Null unpins.
    void setBaseline(TimelinePtr baseline);
    [[nodiscard]] const TimelinePtr& baseline() const { return m_baseline; }

    void setPredicts(bool predicts);
    [[nodiscard]] bool predicts() const { return m_predicts; }
    /// False for a picture that the simulator made.
    [[nodiscard]] bool canPredict() const;

Q_SIGNALS:
    /// baseline() or predicts().
    void changed();
    void compared(const smscope::Comparison& comparison);
    void notCompared(const QString& why);
    void predicted(const smscope::PredictedPicture& prediction);

private:
    void restart();
    void update();
    void compareWithBaseline();
    void predictPicture();

    Session& m_session;
    TimelinePtr m_baseline;
    bool m_predicts = false;
    Worker m_worker;
};

} // namespace smscope
