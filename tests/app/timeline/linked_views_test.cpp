#include "app/ui/views/duration_histogram.h"
#include "app/ui/views/grid_map.h"
#include "app/ui/views/launch_list.h"
#include "app/ui/views/launch_table.h"
#include "tests/app/timeline/view_fixture.h"

#include <QComboBox>
#include <QGraphicsView>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>
#include <QTextDocumentFragment>

namespace smscope::test {
namespace {

class LaunchListTest : public TimelineViewTest {
protected:
    void showLaunches(Trace trace) {
        view.setTimeline(make_timeline(std::move(trace)));
        list.resize(900, 300);
        list.show();
        list.activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&list));
        waitForRows();
    }

    void waitForRows() const {
        ASSERT_TRUE(eventually([&] { return !static_cast<const LaunchTable*>(table.model())->isStale(); }));
    }

    [[nodiscard]] QString cell(int row, LaunchColumn column, int role = Qt::DisplayRole) const {
        return table.model()->index(row, static_cast<int>(column)).data(role).toString();
    }

    LaunchList list{&view};
    QTableView& table = *list.findChild<QTableView*>();
};

TEST_F(LaunchListTest, SortsAHundredThousandLaunchesAndLeadsToEach) {
    showLaunches(profiledLaunches(100'000));
    ASSERT_EQ(table.model()->rowCount(), 100'000);
    const QPoint heading(table.columnViewportPosition(static_cast<int>(LaunchColumn::duration)) + 30, 8);
    QTest::mouseClick(table.horizontalHeader()->viewport(), Qt::LeftButton, {}, heading);
    QTest::mouseClick(table.horizontalHeader()->viewport(), Qt::LeftButton, {}, heading);
    waitForRows();
    EXPECT_EQ(cell(0, LaunchColumn::number), "7");
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, {100, 8});
    EXPECT_EQ(view.selection().launch, 7U);
    EXPECT_LT(window().length(), 200'000);
    QTest::keyClick(&table, Qt::Key_Down);
    EXPECT_EQ(view.selection().launch, 0U);
    view.select({99'999, {}, {}});
    EXPECT_EQ(cell(table.currentIndex().row(), LaunchColumn::number), "99,999");
}

TEST_F(LaunchListTest, SearchesNamesAndTagsAndGroups) {
    showLaunches(profiledLaunches(10));
    auto* search = list.findChild<QLineEdit*>();
    QTest::keyClicks(search, "RELU conv");
    EXPECT_EQ(table.model()->rowCount(), 3);
    QTest::keyClick(search, Qt::Key_Return);
    EXPECT_EQ(view.selection().launch, 5U);
    search->clear();
    list.findChild<QComboBox*>()->setCurrentText("By operator");
    ASSERT_EQ(table.model()->rowCount(), 2);
    EXPECT_EQ(cell(0, LaunchColumn::name), "aten::conv2d");
    EXPECT_EQ(cell(0, LaunchColumn::count), "6");
    EXPECT_EQ(cell(0, LaunchColumn::duration).toStdString(), format_ticks(69'000, TimeUnit::nanoseconds));
}

TEST_F(LaunchListTest, EnterWaitsForTheSearchOfALargeTrace) {
    showLaunches(profiledLaunches(6000));
    auto* search = list.findChild<QLineEdit*>();
    QTest::keyClicks(search, "stream:1 conv");
    QTest::keyClick(search, Qt::Key_Return);
    waitForRows();
    EXPECT_EQ(view.selection().launch, 5U);
}

TEST_F(LaunchListTest, ARowOfTheTraceBeforeSelectsNothingInTheNext) {
    showLaunches(profiledLaunches(10));
    view.setTimeline(make_timeline(profiledLaunches(6000)));
    ASSERT_EQ(table.model()->rowCount(), 10);
    table.selectRow(3);
    EXPECT_EQ(view.selection(), Selection());
    waitForRows();
    EXPECT_EQ(table.model()->rowCount(), 6000);
}

TEST(LaunchListing, SortsNamesWhateverTheirCaseAndKeepsTiesInOrder) {
    Trace trace = profiledLaunches(5);
    trace.launches[2].name = "Max";
    trace.launches[4].name = "GEMM";
    const LaunchListing listing(make_timeline(trace), {.sortColumn = LaunchColumn::name, .ascending = false});
    std::vector<size_t> order;
    for (const LaunchListing::Entry& row : listing.rows()) {
        EXPECT_EQ(listing.rowOf(row.launch), std::ssize(order));
        order.push_back(row.launch);
    }
    EXPECT_THAT(order, testing::ElementsAre(1, 3, 2, 0, 4));
}

TEST_F(LaunchListTest, ANameStaysTextInItsTooltip) {
    Trace trace = profiledLaunches(1);
    const QString name = "<b>sum</b><img src=x> &amp; %1";
    trace.launches[0].name = name.toStdString();
    showLaunches(trace);
    EXPECT_EQ(QTextDocumentFragment::fromHtml(cell(0, LaunchColumn::name, Qt::ToolTipRole)).toPlainText(),
              name);
}

TEST_F(TimelineViewTest, TheHistogramSelectsTheLongestBlockOfABar) {
    DurationHistogram histogram(&view);
    histogram.resize(500, 200);
    histogram.show();
    auto* bars = histogram.findChild<QGraphicsView*>();
    const auto duration = [&] { return selectedBlock().end - selectedBlock().start; };
    ASSERT_TRUE(eventually([&] {
        QTest::keyClick(bars, Qt::Key_Left);
        return view.selection().block().has_value();
    }));
    EXPECT_EQ(duration(), timeline().block_summary(0).longest);
    QTest::mouseClick(bars->viewport(), Qt::LeftButton, {}, {260, 120});
    EXPECT_NEAR(static_cast<double>(duration()), 80'000, 5'000);
}

TEST_F(TimelineViewTest, TheGridMapFollowsAndSetsTheSelection) {
    GridMap map(&view);
    map.resize(500, 400);
    map.show();
    auto* cells = map.findChild<QWidget*>("gridCanvas");
    ASSERT_TRUE(eventually([&] {
        QTest::mouseClick(cells, Qt::LeftButton, {}, {200, 200});
        return view.selection().block().has_value();
    }));
    ASSERT_TRUE(view.findBlock("(3, 4)"));
    QTest::keyClick(cells, Qt::Key_Down);
    QTest::keyClick(cells, Qt::Key_Right);
    EXPECT_EQ(selectedBlock().index, 5U * 36 + 4);
    const QRect inside(150, 150, 100, 100);
    const QImage bySm = map.grab(inside).toImage();
    map.findChild<QComboBox*>()->setCurrentText("By start");
    EXPECT_TRUE(eventually([&] { return map.grab(inside).toImage() != bySm; }));
}

} // namespace
} // namespace smscope::test
