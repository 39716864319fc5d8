#pragma once

#include "core/base/progress.h"

#include <QObject>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

namespace smscope {

/// One background thread. Jobs run on it in turn, and their outcomes come back on the owner's thread.
class Worker : public QObject {
    Q_OBJECT

public:
    /// What a job leaves for the owner's thread to do with its result.
    using Delivery = std::function<void()>;

    struct Job {
        QString title; ///< "Opening t.smtrace"; empty for work that the user need not hear of.
        std::function<Delivery(const Progress&)> work;
        /// Not called for a job that was cancelled, or that a newer one has superseded.
        std::function<void(const Error&)> failed;
    };

    struct Activity {
        QString text;
        double fraction = -1; ///< Negative when unknown.
    };

    /// `atExit` runs last on the thread, for things that must die where they were used.
    explicit Worker(std::function<void()> atExit = {});
    ~Worker() override;

    /// Runs after the jobs before it, whatever comes later.
    void enqueue(Job job);
    /// Replaces any superseding job that still waits. One that already runs may finish and deliver if it
    /// does so within `grace` of its start, so that a stream of requests still yields results.
    void supersede(Job job, std::chrono::milliseconds grace = {});
    /// Stops the superseding jobs, and delivers nothing of them.
    void dropSuperseding();
    /// Stops every job, and delivers nothing of them.
    void cancelAll();
    /// Blocks until the queued jobs have run, for work that closing must not lose.
    void finishQueued();

    /// True until the last job's outcome was delivered.
    [[nodiscard]] bool busy() const { return !m_open.empty(); }
    /// What the running job does, once it has taken long enough to be worth showing.
    [[nodiscard]] std::optional<Activity> activity() const;

Q_SIGNALS:
    void submitted();

private:
    using Clock = std::chrono::steady_clock;

    struct Ticket {
        Job job;
        bool superseding = false;
        std::atomic<bool> dropped = false;
        std::atomic<std::int64_t> graceMs = -1; ///< Negative until superseded.
    };
    using TicketPointer = std::shared_ptr<Ticket>;

    void submit(Job job, bool superseding);
    void drop(const std::function<bool(const Ticket&)>& matches);
    void serve();
    Delivery perform(const TicketPointer& ticket);
    Q_INVOKABLE void deliverNext();

    std::vector<TicketPointer> m_open; ///< Submitted and not yet delivered; the owner's thread only.

    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<TicketPointer> m_waiting;
    /// Results change threads under our own lock, and not inside Qt, so that ThreadSanitizer can follow them.
    std::deque<std::pair<TicketPointer, Delivery>> m_done;
    std::optional<Clock::time_point> m_runningSince;
    Activity m_activity;
    bool m_stopping = false;

    std::thread m_thread;
};

/// Every worker of one window, for those who ask whether anything is still going on.
class Workers : public QObject {
    Q_OBJECT

public:
    void watch(Worker& worker);
    [[nodiscard]] bool busy() const;
    /// The first worker with an activity to show; null if there is none.
    [[nodiscard]] Worker* noticeable() const;

Q_SIGNALS:
    void submitted();

private:
    std::vector<Worker*> m_workers;
};

} // namespace smscope
