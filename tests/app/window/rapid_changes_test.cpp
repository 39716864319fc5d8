#include "app/ui/knobs/knob_row.h"
#include "app/ui/window/activity_bar.h"
#include "tests/app/window/window_fixture.h"

#include <QSlider>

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
    // The view lets go of a picture in the background.
    const auto alive = [&] {
        return std::ranges::count(pictures, false, &std::weak_ptr<const Timeline>::expired);
    };
    EXPECT_TRUE(QTest::qWaitFor([&] { return alive() == 1; }));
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
    driver().waitUntil([&] { return window().panes().activityBar().showsWork(); });
    close();
    EXPECT_TRUE(picture.expired());
}

} // namespace
} // namespace smscope::test
