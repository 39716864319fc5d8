#pragma once

#include "app/support/worker.h"

#include <vector>

namespace smscope {

/// The workers of one window, for those who ask whether anything is still going on.
class Workers : public QObject {
    Q_OBJECT

public:
    void watch(Worker& worker);
    [[nodiscard]] bool busy() const;
    /// The first worker whose job has a title and has taken long enough to be worth showing, or null.
    [[nodiscard]] Worker* noticeable() const;

Q_SIGNALS:
    void submitted();

private:
    std::vector<Worker*> m_workers;
};

} // namespace smscope
