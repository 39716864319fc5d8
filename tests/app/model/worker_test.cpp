#include "app/support/worker.h"
#include "tests/app/model/workspace_fixture.h"

#include <future>

namespace smscope::test {
namespace {

class BackgroundWorker : public testing::Test {
protected:
    /// A job that returns its name, once `gate` is open if it `waits`.
    Job named(const std::string& name, bool waits = false) {
        const auto work = [this, name, waits](const Progress&) {
            if (waits) {
                started.set_value();
                gate.get_future().wait();
            }
            return name;
        };
        return {{}, work, [this](const std::string& result) { heard.push_back(result); }};
    }

    Job failing(const std::string& name) {
        return {{}, [name](const Progress&) { throw Error(ErrorKind::io, name); }, [] {}, hearFailure()};
    }

    /// A job that runs until it is told to stop.
    Job endless() {
        const auto work = [this](const Progress& progress) {
            worker.post([this] { heard.emplace_back("news"); });
            started.set_value();
            while (true) {
                progress.check();
                std::this_thread::yield();
            }
        };
        return {{}, work, [] {}, hearFailure()};
    }

    Job::Failed hearFailure() {
        return [this](const Error& error) { heard.emplace_back(error.what()); };
    }

    void finish() {
        runEventsUntil([this] { return !worker.busy(); });
    }

    std::promise<void> started;
    std::promise<void> gate;
    std::vector<std::string> heard;
    Worker worker;
};

TEST_F(BackgroundWorker, SkipsSupersededJobsAndReportsOnlyTheNewestFailure) {
    worker.enqueue(named("queued", /*waits=*/true));
    for (const char* name : {"first", "second", "third"}) {
        worker.supersede(failing(name));
    }
    gate.set_value();
    finish();
    EXPECT_THAT(heard, testing::ElementsAre("queued", "third"));
}

TEST_F(BackgroundWorker, DropsARunningJobThatIsSuperseded) {
    worker.supersede(named("old", /*waits=*/true));
    started.get_future().wait();
    worker.supersede(named("new"));
    gate.set_value();
    finish();
    EXPECT_THAT(heard, testing::ElementsAre("new"));
}

TEST_F(BackgroundWorker, DeliversASupersededJobThatEndsWithinItsGrace) {
    worker.supersede(named("old", /*waits=*/true));
    started.get_future().wait();
    worker.supersede(named("new"), std::chrono::minutes(1));
    gate.set_value();
    finish();
    EXPECT_THAT(heard, testing::ElementsAre("old", "new"));
}

TEST_F(BackgroundWorker, DeliversTheNewsAndOutcomeOfAnInterruptedJob) {
    worker.enqueue(endless());
    worker.interrupt();
    finish();
    EXPECT_THAT(heard, testing::ElementsAre("news", "Cancelled."));
}

TEST_F(BackgroundWorker, DeliversNothingOfACancelledJob) {
    worker.enqueue(endless());
    started.get_future().wait();
    worker.cancelAll();
    worker.enqueue(named("next"));
    finish();
    EXPECT_THAT(heard, testing::ElementsAre("next"));
}

TEST_F(BackgroundWorker, CancellingTheRunningJobLeavesThoseQueuedBehindIt) {
    worker.enqueue(endless());
    worker.enqueue(named("queued"));
    started.get_future().wait();
    worker.cancelRunning();
    finish();
    EXPECT_THAT(heard, testing::ElementsAre("queued"));
}

TEST_F(BackgroundWorker, FreesWhatIsDiscardedOnItsOwnThread) {
    std::thread::id freedOn = std::this_thread::get_id();
    worker.discard(
        std::shared_ptr<const void>(&gate, [&](const void*) { freedOn = std::this_thread::get_id(); }));
    finish();
    EXPECT_NE(freedOn, std::this_thread::get_id());
}

} // namespace
} // namespace smscope::test
