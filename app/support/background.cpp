#include "app/support/background.h"

#include <QThreadPool>

#include <deque>
#include <mutex>

namespace smscope {

void runInBackground(std::function<void()> task) {
    // Handed over under a lock of ours, since ThreadSanitizer cannot see Qt's. The queue is never
    // destroyed, so that it outlives the pool's threads.
    static std::mutex mutex;
    static auto& waiting = *new std::deque<std::function<void()>>;
    {
        const std::scoped_lock lock(mutex);
        waiting.push_back(std::move(task));
    }
    QThreadPool::globalInstance()->start([] {
        std::unique_lock lock(mutex);
        const std::function<void()> next = std::move(waiting.front());
        waiting.pop_front();
        lock.unlock();
        next();
    });
}

} // namespace smscope
