#include "app/ui/knobs/knob_row.h"
#include "app/ui/window/activity_bar.h"
#include "tests/app/window/window_fixture.h"

#include <QSlider>

#include <future>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace smscope::test {
namespace {

/// Bytes of heap in use; 0 where the C library does not tell.
std::int64_t windowHeapBytes() {
#ifdef __GLIBC__
    const auto heap = mallinfo2();
    return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
#else
    return 0;
#endif
}

void expectRapidChangesToSettle(MainWindow& window, WindowDriver& driver) {
    std::vector<std::weak_ptr<const Timeline>> pictures;
    const QObject listener;
    QObject::connect(&window.session(), &Session::pictureChanged, &listener,
                     [&] { pictures.emplace_back(window.session().picture()); });
    const KnobRow& row = driver.knob("smem");
    const auto shake = [&](int changes) {
        for (int i = 0; i < changes; ++i) {
            row.findChild<QSlider*>()->setValue(1 + i % 50);
            if (i % 10 == 0) {
                QCoreApplication::processEvents();
            }
        }
        driver.waitUntilIdle();
    };
    // Fills the undo history and every cache.
    shake(250);
    const std::int64_t before = windowHeapBytes();
    shake(1000);
    EXPECT_LT(windowHeapBytes() - before, 1 << 20);
    EXPECT_EQ(window.view().scene().timeline->trace().launches.at(0).shape->smem_bytes, row.stops().at(50));
    EXPECT_EQ(std::ranges::count(pictures, false, &std::weak_ptr<const Timeline>::expired), 1);
}

TEST_F(Window, ShowsTheLastOfAThousandRapidChangesInFlatMemory) {
    expectRapidChangesToSettle(window(), driver());
}

TEST_F(WindowWithAgent, ShowsTheLastOfAThousandRapidChangesInFlatMemory) {
    expectRapidChangesToSettle(window(), driver());
}

TEST_F(Window, ClosesDuringALongSimulation) {
    const std::weak_ptr<const Timeline> picture = session().picture();
    session().turnKnob("grid", "100000000");
    driver().waitUntil([&] { return window().activityBar().showsWork(); });
    close();
    EXPECT_TRUE(picture.expired());
}

TEST(BackgroundWorker, SkipsSupersededJobsAndReportsOnlyTheNewestFailure) {
    Worker worker;
    std::promise<void> release;
    std::vector<std::string> heard;
    worker.enqueue({{}, [&](const Progress&) {
                        release.get_future().wait();
                        return [&] { heard.emplace_back("queued"); };
                    }});
    for (const char* name : {"first", "second", "third"}) {
        worker.supersede({{},
                          [name](const Progress&) -> Worker::Delivery { throw Error(ErrorKind::io, name); },
                          [&](const Error& error) { heard.emplace_back(error.what()); }});
    }
    release.set_value();
    while (worker.busy()) {
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    EXPECT_THAT(heard, testing::ElementsAre("queued", "third"));
}

} // namespace
} // namespace smscope::test
