// A job gets a ticket, which waits, runs, and comes back in a parcel with its outcome. The owner stops a job
// by setting flags on its ticket, which the job sees through Progress::check().
//
// Everything changes threads under our own mutex, and Qt only carries the call to come and fetch it.
// ThreadSanitizer cannot see the locks inside Qt's libraries, and would take a hand-over there for a race.

#include "app/support/worker.h"

#include "app/support/text.h"

#include <atomic>
#include <new>

namespace smscope {

struct Worker::Ticket {
    explicit Ticket(Job given) : job(std::move(given)) {}

    Job job;
    bool supersedable = false;
    std::atomic<bool> interrupted = false; ///< It should stop, and its outcome is still wanted.
    std::atomic<bool> dropped = false;     ///< It should stop, and nothing of it is wanted.
    std::atomic<bool> superseded = false;  ///< It should stop once it has run for `grace`.
    std::atomic<std::chrono::milliseconds> grace{};

    [[nodiscard]] bool shouldStop(std::chrono::steady_clock::time_point started) const {
        return interrupted || dropped ||
               (superseded && std::chrono::steady_clock::now() - started > grace.load());
    }
};

Worker::Worker(std::function<void()> atExit) : m_atExit(std::move(atExit)) {}

Worker::~Worker() {
    cancelAll();
    {
        const std::scoped_lock lock(m_mutex);
        m_stopping = true;
    }
    m_changed.notify_all();
    if (m_thread.joinable()) {
        m_thread.join();
    }
}

void Worker::enqueue(Job job) {
    submit(std::make_shared<Ticket>(std::move(job)));
}

void Worker::supersede(Job job, std::chrono::milliseconds grace) {
    {
        const std::scoped_lock lock(m_mutex);
        for (const TicketPointer& ticket : m_waiting) {
            if (ticket->supersedable) {
                ticket->dropped = true;
            }
        }
    }
    for (const TicketPointer& ticket : m_undelivered) {
        if (ticket->supersedable) {
            ticket->grace = grace;
            ticket->superseded = true;
            ticket->dropped = ticket->dropped || grace.count() == 0;
        }
    }
    forgetDropped();
    auto ticket = std::make_shared<Ticket>(std::move(job));
    ticket->supersedable = true;
    submit(std::move(ticket));
}

void Worker::discard(std::shared_ptr<const void> value) {
    enqueue({{}, [value = std::move(value)](const Progress&) {}, [] {}});
}

void Worker::interrupt() {
    for (const TicketPointer& ticket : m_undelivered) {
        ticket->interrupted = true;
    }
}

void Worker::dropSupersedable() {
    for (const TicketPointer& ticket : m_undelivered) {
        if (ticket->supersedable) {
            ticket->dropped = true;
        }
    }
    forgetDropped();
}

void Worker::cancelRunning() {
    {
        const std::scoped_lock lock(m_mutex);
        if (m_running) {
            m_running->dropped = true;
        }
    }
    dropSupersedable();
}

void Worker::cancelAll() {
    for (const TicketPointer& ticket : m_undelivered) {
        ticket->dropped = true;
    }
    forgetDropped();
}

void Worker::finishQueued() {
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return m_waiting.empty() && !m_running; });
}

std::optional<Worker::Activity> Worker::activity() const {
    const std::scoped_lock lock(m_mutex);
    return busy() && m_running ? std::optional(m_activity) : std::nullopt;
}

void Worker::submit(TicketPointer ticket) {
    m_undelivered.push_back(ticket);
    {
        const std::scoped_lock lock(m_mutex);
        m_waiting.push_back(std::move(ticket));
    }
    m_changed.notify_all();
    if (!m_thread.joinable()) {
        m_thread = std::thread(&Worker::serve, this);
    }
    Q_EMIT submitted();
}

void Worker::forgetDropped() {
    const auto isDropped = [](const TicketPointer& ticket) { return ticket->dropped.load(); };
    std::erase_if(m_undelivered, isDropped);
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_waiting, isDropped);
}

void Worker::deliverNext() {
    std::unique_lock lock(m_mutex);
    const Parcel parcel = std::move(m_outbox.front());
    m_outbox.pop_front();
    lock.unlock();
    if (parcel.endsJob) {
        std::erase(m_undelivered, parcel.ticket);
    }
    if (!parcel.ticket->dropped) {
        parcel.delivery();
    }
}

void Worker::serve() {
    while (TicketPointer ticket = takeNext()) {
        Job::Delivery outcome = perform(ticket);
        send({.ticket = std::move(ticket), .delivery = std::move(outcome), .endsJob = true});
    }
    if (m_atExit) {
        m_atExit();
    }
}

/// Waits for a job; null once the worker is being destroyed.
Worker::TicketPointer Worker::takeNext() {
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return m_stopping || !m_waiting.empty(); });
    if (m_stopping) {
        return nullptr;
    }
    m_running = std::move(m_waiting.front());
    m_waiting.pop_front();
    m_activity = {.title = m_running->job.title, .started = std::chrono::steady_clock::now()};
    return m_running;
}

Job::Delivery Worker::perform(const TicketPointer& ticket) {
    Progress progress;
    progress.is_cancelled = [&ticket, started = std::chrono::steady_clock::now()] {
        return ticket->shouldStop(started);
    };
    progress.on_step = [this](double fraction, std::string_view stage) {
        const std::scoped_lock lock(m_mutex);
        m_activity.stage = plainText(stage);
        m_activity.fraction = fraction;
    };
    const auto failure = [&ticket](const Error& error) -> Job::Delivery {
        return [ticket, error] {
            if (ticket->job.failed && !ticket->superseded) {
                ticket->job.failed(error);
            }
        };
    };
    try {
        // Taken off the ticket, so that what the work holds is freed on this thread.
        return std::exchange(ticket->job.perform, {})(progress);
    } catch (const Error& error) {
        return failure(error);
    } catch (const std::bad_alloc&) {
        return failure({ErrorKind::bad_input, "There is not enough memory for this."});
    } catch (const std::exception& error) {
        return failure({ErrorKind::bad_input, error.what()});
    }
}

void Worker::post(Job::Delivery news) {
    // Only this thread changes m_running.
    send({.ticket = m_running, .delivery = std::move(news)});
}

void Worker::send(Parcel parcel) {
    {
        const std::scoped_lock lock(m_mutex);
        if (parcel.endsJob) {
            m_running.reset();
        }
        m_outbox.push_back(std::move(parcel));
    }
    m_changed.notify_all();
    QMetaObject::invokeMethod(this, "deliverNext", Qt::QueuedConnection);
}

} // namespace smscope
