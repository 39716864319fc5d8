#pragma once

#include "app/ui/views/timeline/chart.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "tests/app/timeline/sample_scenes.h"

#include <QTest>

#include <gmock/gmock.h>

namespace smscope::test {

/// A TimelineView on screen, with the focus.
class TimelineViewTest : public testing::Test {
protected:
    void SetUp() override {
        view.resize(1000, 700);
        view.setTimeline(make_timeline(nineOnFive()));
        view.show();
        view.activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&view));
        view.setFocus();
    }

    [[nodiscard]] const TimeScale& scale() const { return chart.picture().scale(); }
    [[nodiscard]] const RowLayout& rows() const { return chart.rows(); }
    [[nodiscard]] const Timeline& timeline() const { return *view.scene().timeline; }
    [[nodiscard]] TimeWindow window() const { return view.scene().window; }
    [[nodiscard]] const Block& selectedBlock() const {
        return timeline().block(view.selection().block().value());
    }

    TimelineView view;
    TimelineChart& chart = *view.findChild<TimelineChart*>();
};

template <typename Condition>
bool eventually(Condition condition) {
    return QTest::qWaitFor(condition, 60'000);
}

} // namespace smscope::test
