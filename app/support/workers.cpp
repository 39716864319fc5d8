#include "app/support/workers.h"

#include <algorithm>

namespace smscope {

void Workers::watch(Worker& worker) {
    m_workers.push_back(&worker);
    connect(&worker, &Worker::submitted, this, &Workers::submitted);
    connect(&worker, &QObject::destroyed, this, [this, gone = &worker] { std::erase(m_workers, gone); });
}

bool Workers::busy() const {
    return std::ranges::any_of(m_workers, &Worker::busy);
}

Worker* Workers::noticeable() const {
    const auto startedBefore = std::chrono::steady_clock::now() - std::chrono::milliseconds(250);
    for (Worker* worker : m_workers) {
        const std::optional<Worker::Activity> activity = worker->activity();
        if (activity && !activity->title.isEmpty() && activity->started < startedBefore) {
            return worker;
        }
    }
    return nullptr;
}

} // namespace smscope
