#pragma once

#include "core/base/progress.h"

#include <QCoreApplication>

#include <atomic>
#include <memory>

namespace smscope {

/// Runs the task, and destroys it, on a thread of the pool.
void runInBackground(std::function<void()> task);

/// Runs one piece of work at a time off the UI thread. Starting another, or destroying this, cancels the
/// last, whose result is then dropped.
class BackgroundJob {
public:
    BackgroundJob() = default;
    BackgroundJob(const BackgroundJob&) = delete;
    BackgroundJob& operator=(const BackgroundJob&) = delete;
    ~BackgroundJob() { cancel(); }

    /// `work(progress)` runs on the pool and must own what it reads. Then, on the UI thread, either
    /// `done(result)` or `failed(message)` does.
    template <typename Work, typename Done>
    void start(Work work, Done done, std::function<void(const QString&)> failed = {}) {
        cancel();
        m_over = std::make_shared<std::atomic<bool>>(false);
        runInBackground(
            [over = m_over, work = std::move(work), done = std::move(done), failed = std::move(failed)] {
                std::function<void()> report;
                try {
                    const Progress progress{[over] { return over->load(); }, {}};
                    progress.check();
                    report = [done, result = work(progress)] { done(result); };
                } catch (const std::exception& error) {
                    report = [failed, message = QString::fromUtf8(error.what())] {
                        if (failed) {
                            failed(message);
                        }
                    };
                }
                if (!*over) {
                    QMetaObject::invokeMethod(
                        qApp,
                        [over, report] {
                            if (!over->exchange(true)) {
                                report();
                            }
                        },
                        Qt::QueuedConnection);
                }
            });
    }

    void cancel() {
        if (m_over) {
            *m_over = true;
        }
    }

    [[nodiscard]] bool running() const { return m_over && !*m_over; }

private:
    std::shared_ptr<std::atomic<bool>> m_over;
};

} // namespace smscope
