#include "app/support/worker.h"

#include <algorithm>
#include <new>

namespace smscope {

Worker::Worker(std::function<void()> atExit)
    : m_thread([this, atExit = std::move(atExit)] {
          serve();
          if (atExit) {
              atExit();
          }
      }) {}

Worker::~Worker() {
    cancelAll();
    {
        const std::scoped_lock lock(m_mutex);
        m_stopping = true;
    }
    m_changed.notify_all();
    m_thread.join();
}

void Worker::enqueue(Job job) {
    submit(std::move(job), false);
}

void Worker::supersede(Job job, std::chrono::milliseconds grace) {
    {
        const std::scoped_lock lock(m_mutex);
        std::erase_if(m_waiting, [this](const TicketPointer& ticket) {
            return ticket->superseding && std::erase(m_open, ticket) > 0;
        });
    }
    for (const TicketPointer& ticket : m_open) {
        if (ticket->superseding) {
            ticket->graceMs = grace.count();
            if (grace.count() == 0) {
                ticket->dropped = true;
            }
        }
    }
    submit(std::move(job), true);
}

void Worker::dropSuperseding() {
    drop([](const Ticket& ticket) { return ticket.superseding; });
}

void Worker::cancelAll() {
    drop([](const Ticket&) { return true; });
}

void Worker::finishQueued() {
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [this] { return m_waiting.empty() && !m_runningSince; });
}

std::optional<Worker::Activity> Worker::activity() const {
    constexpr std::chrono::milliseconds noticeable(250);
    const std::scoped_lock lock(m_mutex);
    if (!busy() || !m_runningSince || m_activity.text.isEmpty() ||
        Clock::now() - *m_runningSince < noticeable) {
        return {};
    }
    return m_activity;
}

void Worker::submit(Job job, bool superseding) {
    auto ticket = std::make_shared<Ticket>();
    ticket->job = std::move(job);
    ticket->superseding = superseding;
    m_open.push_back(ticket);
    {
        const std::scoped_lock lock(m_mutex);
        m_waiting.push_back(std::move(ticket));
    }
    m_changed.notify_all();
    Q_EMIT submitted();
}

void Worker::drop(const std::function<bool(const Ticket&)>& matches) {
    std::erase_if(m_open, [&](const TicketPointer& ticket) {
        if (matches(*ticket)) {
            ticket->dropped = true;
        }
        return ticket->dropped.load();
    });
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_waiting, [](const TicketPointer& ticket) { return ticket->dropped.load(); });
}

void Worker::serve() {
    while (true) {
        TicketPointer ticket;
        {
            std::unique_lock lock(m_mutex);
            m_runningSince.reset();
            m_changed.notify_all();
            m_changed.wait(lock, [this] { return m_stopping || !m_waiting.empty(); });
            if (m_stopping) {
                return;
            }
            ticket = std::move(m_waiting.front());
            m_waiting.pop_front();
            m_runningSince = Clock::now();
            m_activity = {ticket->job.title};
        }
        Delivery delivery = perform(ticket);
        {
            const std::scoped_lock lock(m_mutex);
            m_done.emplace_back(std::move(ticket), std::move(delivery));
        }
        QMetaObject::invokeMethod(this, "deliverNext", Qt::QueuedConnection);
    }
}

void Worker::deliverNext() {
    std::unique_lock lock(m_mutex);
    const auto [ticket, delivery] = std::move(m_done.front());
    m_done.pop_front();
    lock.unlock();
    std::erase(m_open, ticket);
    if (delivery && !ticket->dropped) {
        delivery();
    }
}

Worker::Delivery Worker::perform(const TicketPointer& ticket) {
    const auto start = Clock::now();
    Progress progress;
    progress.is_cancelled = [&ticket, start] {
        const std::chrono::milliseconds grace(ticket->graceMs.load());
        return ticket->dropped || (grace.count() >= 0 && Clock::now() - start > grace);
    };
    progress.on_step = [this, &ticket](double fraction, std::string_view stage) {
        const QString& title = ticket->job.title;
        const std::scoped_lock lock(m_mutex);
        const QString step = QString::fromUtf8(stage.data(), qsizetype(stage.size()));
        const bool saysMore = !title.isEmpty() && !title.startsWith(step);
        m_activity = {saysMore ? title + ": " + step : title, fraction};
    };
    const auto failure = [&ticket](const Error& error) -> Delivery {
        return [ticket, error] {
            if (ticket->job.failed && ticket->graceMs < 0) {
                ticket->job.failed(error);
            }
        };
    };
    try {
        return ticket->job.work(progress);
    } catch (const Error& error) {
        return failure(error);
    } catch (const std::bad_alloc&) {
        return failure({ErrorKind::bad_input, "There is not enough memory for this."});
    } catch (const std::exception& error) {
        return failure({ErrorKind::bad_input, error.what()});
    }
}

void Workers::watch(Worker& worker) {
    m_workers.push_back(&worker);
    connect(&worker, &Worker::submitted, this, &Workers::submitted);
    connect(&worker, &QObject::destroyed, this, [this, gone = &worker] { std::erase(m_workers, gone); });
}

bool Workers::busy() const {
    return std::ranges::any_of(m_workers, &Worker::busy);
}

Worker* Workers::noticeable() const {
    const auto found =
        std::ranges::find_if(m_workers, [](const Worker* worker) { return worker->activity().has_value(); });
    return found != m_workers.end() ? *found : nullptr;
}

} // namespace smscope
