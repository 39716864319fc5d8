#pragma once

#include "app/support/job.h"

#include <QObject>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace smscope {

/// The one way to work in the background: a thread that runs jobs in turn, and delivers each outcome on the
/// thread of its owner. Destroying a worker stops its jobs, waits for the running one and delivers nothing
/// more, so declare it after whatever its jobs use. All but post() is for the owner's thread.
class Worker : public QObject {
    Q_OBJECT

public:
    /// How far the running job has come.
    struct Activity {
        QString title;
        QString stage;
        double fraction = -1; ///< Negative when unknown.
        std::chrono::steady_clock::time_point started;
    };

    /// `atExit` runs last on the thread, for things that must die where they were used.
    explicit Worker(std::function<void()> atExit = {});
    ~Worker() override;

    /// Runs after the jobs before it, whatever comes later.
    void enqueue(Job job);
    /// For work of which only the newest matters: replaces the jobs that were given in this way. One that
    /// already runs may still deliver if it ends within `grace` of its start, so that a stream of requests
    /// yields results. Its failure is never reported.
    void supersede(Job job, std::chrono::milliseconds grace = {});
    /// Lets go of `value` on the worker's thread. Freeing millions of blocks takes long enough to feel.
    void discard(std::shared_ptr<const void> value);
    /// For a running job: hands news, such as a partial result, to the owner's thread ahead of its outcome.
    void post(Job::Delivery news);

    /// Asks every job to stop, and still delivers what each then returns or throws.
    void interrupt();
    /// Stops the jobs that supersede() was given, and delivers nothing of them.
    void dropSupersedable();
    /// Stops the running job and those that supersede() was given, and delivers nothing of them. Jobs that
    /// enqueue() has put behind it still run.
    void cancelRunning();
    /// Stops every job, and delivers nothing of them.
    void cancelAll();
    /// Blocks until the queued jobs have run, for work that closing must not lose.
    void finishQueued();

    /// True until the last job's outcome was delivered.
    [[nodiscard]] bool busy() const { return !m_undelivered.empty(); }
    /// Empty unless a job whose outcome is wanted runs, or holds one up.
    [[nodiscard]] std::optional<Activity> activity() const;

Q_SIGNALS:
    void submitted();

private:
    struct Ticket;
    using TicketPointer = std::shared_ptr<Ticket>;

    struct Parcel {
        TicketPointer ticket;
        Job::Delivery delivery;
        bool endsJob = false;
    };

    void submit(TicketPointer ticket);
    void forgetDropped();
    Q_INVOKABLE void deliverNext();

    // On the worker's thread.
    void serve();
    TicketPointer takeNext();
    Job::Delivery perform(const TicketPointer& ticket);
    void send(Parcel parcel);

    std::function<void()> m_atExit;
    std::vector<TicketPointer> m_undelivered; ///< The owner's thread only.

    mutable std::mutex m_mutex; ///< Guards the members below.
    std::condition_variable m_changed;
    std::deque<TicketPointer> m_waiting;
    TicketPointer m_running;
    Activity m_activity;
    std::deque<Parcel> m_outbox;
    bool m_stopping = false;

    std::thread m_thread; ///< Started by the first job.
};

} // namespace smscope
