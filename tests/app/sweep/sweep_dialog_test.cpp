#include "app/paint/sweep/sweep_geometry.h"
#include "app/ui/dialogs/sweep/sweep_dialog.h"
#include "app/ui/dialogs/sweep/sweep_view.h"
#include "core/run/model_runners.h"
#include "core/run/sweep/sweep_check.h"
#include "tests/support/error_message.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>

namespace smscope::test {
namespace {

class SweepWindow : public testing::Test {
protected:
    void SetUp() override { dialog.show(); }

    void start(const QString& knob, const QString& values) {
        auto* knobs = dialog.findChild<QComboBox*>("knob0");
        knobs->setCurrentIndex(knobs->findData(knob));
        if (!values.isEmpty()) {
            dialog.findChild<QLineEdit*>("values0")->setText(values);
        }
        QTest::mouseClick(button, Qt::LeftButton);
    }

    [[nodiscard]] bool ends() const {
        return QTest::qWaitFor([&] { return button->text() == "Start"; }, 60000);
    }

    SweepDialog dialog{default_scenario(),
                       0,
                       device_of(default_scenario()),
                       [] { return std::make_unique<SimulatorRunner>(); },
                       {},
                       RunMethod::simulate};
    QPushButton* button = dialog.findChild<QPushButton*>("start");
    SweepView* view = dialog.findChild<SweepView*>();
};

TEST_F(SweepWindow, AClickOrEnterChoosesAPoint) {
    std::vector<std::int64_t> grids;
    QObject::connect(&dialog, &SweepDialog::pointChosen,
                     [&](const Scenario& scenario) { grids.push_back(scenario.launches[0].grid->count()); });
    start("grid", "100,200,300");
    ASSERT_TRUE(ends());
    const SweepGeometry geometry(*view->sweep(), view->size());
    QTest::mouseClick(view, Qt::LeftButton, {}, geometry.cell(geometry.timePanel(), 1).center().toPoint());
    QTest::keyClick(view, Qt::Key_Right);
    QTest::keyClick(view, Qt::Key_Return);
    EXPECT_THAT(grids, testing::ElementsAre(200, 300));
}

TEST_F(SweepWindow, EveryKnobsSuggestedValuesRun) {
    const QStringList changeTheWork{"grid", "total_threads", "duration_us", "jitter_us"};
    dialog.keepWork();
    for (const Knob& knob :
         sweepable_knobs(default_scenario(), 0, device_of(default_scenario()), RunMethod::simulate)) {
        start(QString::fromStdString(knob.key), {});
        ASSERT_TRUE(ends());
        EXPECT_EQ(view->sweep()->axes[0].knob, knob.key)
            << dialog.findChild<QLabel*>("status")->text().toStdString();
        EXPECT_GT(std::ranges::count(view->sweep()->points, PointStatus::ok, &SweepPoint::status), 0)
            << knob.key;
        const int bests = changeTheWork.contains(QString::fromStdString(knob.key)) ? 0 : 1;
        EXPECT_EQ(std::ranges::count(view->sweep()->points, true, &SweepPoint::best), bests) << knob.key;
    }
}

TEST_F(SweepWindow, StopsPartWayAndExplainsBadValues) {
    start("grid", "1000000:1009000");
    QTest::mouseClick(button, Qt::LeftButton);
    ASSERT_TRUE(ends());
    EXPECT_EQ(view->sweep()->points.back().status, PointStatus::not_run);
    start("grid", "many");
    EXPECT_THAT(dialog.findChild<QLabel*>("status")->text().toStdString(), mentions("many"));
}

} // namespace
} // namespace smscope::test
