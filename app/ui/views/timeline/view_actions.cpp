#include "app/ui/views/timeline/view_actions.h"

#include "app/paint/bands/band_list.h"
#include "app/paint/scene/labels.h"
#include "app/ui/views/timeline/chart.h"

#include <QActionGroup>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QLabel>
#include <QMenu>

namespace smscope {

namespace {

/// Its text follows the trace's vendor, so a script may also name it by `label`.
QAction* addCheckable(QMenu& menu, const char* label) {
    QAction* action = menu.addAction(QMenu::tr(label));
    action->setCheckable(true);
    action->setProperty("alias", label);
    return action;
}

} // namespace

ViewActions::ViewActions(TimelineChart* chart, const std::function<void()>& find)
    : QObject(chart), m_chart(*chart) {
    addMovements();
    QAction* findAction = add(tr("Find block"), {Qt::Key_Slash}, find);
    m_inMenu << findAction << nullptr;
    // The one key that works wherever the focus is.
    auto* findAnywhere = new QAction(chart);
    findAnywhere->setShortcut(QKeySequence::Find);
    connect(findAnywhere, &QAction::triggered, this, find);
    chart->addAction(findAnywhere);

    addChoices();
    addPanels();
    m_inMenu << nullptr << add(tr("Timeline keys"), {Qt::Key_Question, Qt::SHIFT | Qt::Key_Question}, [this] {
        showKeys();
    });
}

QAction* ViewActions::add(const QString& text, const QList<QKeySequence>& keys,
                          const std::function<void()>& run) {
    auto* action = new QAction(text, this);
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setShortcutVisibleInContextMenu(true);
    connect(action, &QAction::triggered, this, run);
    m_chart.addAction(action);
    m_withKeys << action;
    return action;
}

QPointF ViewActions::pointOfInterest() const {
    if (m_chart.hover()) {
        return *m_chart.hover();
    }
    const auto block = m_chart.scene().selection.block();
    const QRectF selected = block ? m_chart.rows().blockRect(*block) : QRectF();
    const TimeScale& scale = m_chart.picture().scale();
    return selected.isEmpty() ? QPointF(scale.left + scale.width / 2.0, 0) : selected.center();
}

void ViewActions::zoom(double factor) const {
    m_chart.zoom(factor, pointOfInterest().x());
}

void ViewActions::toggleTimeCursor() const {
    if (m_chart.scene().cursor) {
        m_chart.setTimeCursor(std::nullopt);
    } else {
        m_chart.placeTimeCursor(pointOfInterest());
    }
}

QString ViewActions::inVendorsWords(const char* label) const {
    const TimelinePtr& timeline = m_chart.scene().timeline;
    return timeline ? vendorLabel(*timeline, tr(label)) : tr(label);
}

void ViewActions::addMovements() {
    TimelineChart* chart = &m_chart;
    const auto panBy = [chart](double share) {
        return [chart, share] { chart->pan(share * chart->picture().scale().width); };
    };
    const auto pageBy = [chart](double pages) {
        return [chart, pages] {
            chart->scrollRows(pages * std::max(1.0, std::floor(chart->rows().visibleRows + 0.01)));
        };
    };
    m_inMenu << add(tr("Zoom in"), {Qt::Key_W}, [this] { zoom(zoomStep); });
    m_inMenu << add(tr("Zoom out"), {Qt::Key_S}, [this] { zoom(1 / zoomStep); });
    add(tr("Pan left"), {Qt::Key_A, Qt::Key_Left}, panBy(-0.1));
    add(tr("Pan right"), {Qt::Key_D, Qt::Key_Right}, panBy(0.1));
    m_inMenu << add(tr("Fit the selection"), {Qt::Key_F}, [chart] { chart->fitSelection(); });
    m_inMenu << add(tr("Fit the whole trace"), {Qt::Key_0, Qt::Key_Home}, [chart] {
        chart->edit([](Scene& scene) {
            scene.window = scene.wholeWindow();
            scene.visited.reset();
        });
    });
    add(tr("Scroll up"), {Qt::Key_Up}, [chart] { chart->scrollRows(-1); });
    add(tr("Scroll down"), {Qt::Key_Down}, [chart] { chart->scrollRows(1); });
    add(tr("Page up"), {Qt::Key_PageUp}, pageBy(-1));
    add(tr("Page down"), {Qt::Key_PageDown}, pageBy(1));
    m_inMenu << add(tr("Taller rows"), {Qt::Key_Plus, Qt::Key_Equal},
                    [chart] { chart->scaleRows(zoomStep); });
    m_inMenu << add(tr("Shorter rows"), {Qt::Key_Minus}, [chart] { chart->scaleRows(1 / zoomStep); });
    m_inMenu << add(tr("Fit all rows, or reset their height"), {Qt::Key_R}, [chart] {
        chart->edit([](Scene& scene) { scene.rowHeight = scene.rowHeight == 0 ? fitAllRows : 0; });
    });
    add(tr("Previous turn, block on the SM, or launch"), {Qt::Key_Comma}, [chart] { chart->step(-1); });
    add(tr("Next turn, block on the SM, or launch"), {Qt::Key_Period}, [chart] { chart->step(1); });
    add(tr("From a block to its first turn or phase"), {Qt::Key_Return}, [chart] { chart->stepInside(); });
    add(tr("From a turn or phase to its block"), {Qt::Key_Backspace}, [chart] { chart->stepOutside(); });
    add(tr("Previous launch"), {Qt::Key_BracketLeft}, [chart] { chart->stepLaunch(-1); });
    add(tr("Next launch"), {Qt::Key_BracketRight}, [chart] { chart->stepLaunch(1); });
    add(tr("Measure the range in view"), {Qt::Key_M}, [chart] {
        const TimeWindow window = chart->scene().window;
        chart->select({.range = TimeRange{std::llround(window.start), std::llround(window.end)}});
    });
    m_inMenu << add(tr("Place or remove the time cursor"), {Qt::Key_X}, [this] { toggleTimeCursor(); });
    add(tr("Clear the selection"), {Qt::Key_Escape}, [chart] {
        chart->edit([](Scene& scene) {
            scene.selection = {};
            scene.highlighted.reset();
        });
    });
}

template <typename Value, size_t count>
void ViewActions::addChoice(const QString& title, const QString& shortTitle, Qt::Key key,
                            const std::array<Named<Value>, count>& names, Value ViewOptions::* option,
                            std::function<bool(std::type_identity_t<Value>)> possible) {
    const auto choose = [this, option](Value value) {
        m_chart.edit([&](Scene& scene) { scene.options.*option = value; });
    };
    // A choice that this trace cannot show is kept for the next, and the one in effect is shown instead.
    const auto inEffect = [this, option, possible, &names] {
        const Value chosen = m_chart.scene().options.*option;
        const auto first = std::ranges::find_if(names, possible, &Named<Value>::value);
        return possible(chosen) || first == names.end() ? chosen : first->value;
    };
    auto* menu = new QMenu(title, &m_chart);
    auto* group = new QActionGroup(menu);
    for (const Named<Value>& name : names) {
        QAction* action = group->addAction(addCheckable(*menu, name.label));
        connect(action, &QAction::triggered, this, [choose, value = name.value] { choose(value); });
        connect(menu, &QMenu::aboutToShow, action, [this, action, inEffect, possible, name] {
            action->setText(inVendorsWords(name.label));
            action->setChecked(inEffect() == name.value);
            action->setEnabled(possible(name.value));
        });
    }
    add(tr("Change: %1").arg(title.toLower()), {key}, [choose, inEffect, possible, &names] {
        const auto current = static_cast<size_t>(&nameOf(names, inEffect()) - names.data());
        for (size_t step = 1; step < count; ++step) {
            if (const Value next = names[(current + step) % count].value; possible(next)) {
                choose(next);
                return;
            }
        }
    });
    m_inMenu << menu->menuAction();
    m_choices.push_back({menu, shortTitle, [this, inEffect, &names] {
                             return inVendorsWords(nameOf(names, inEffect()).label);
                         }});
}

void ViewActions::addChoices() {
    const Scene* scene = &m_chart.scene();
    const auto canColor = [scene](ColorBy color) {
        return color != ColorBy::phase || (scene->timeline && !scene->timeline->range_labels().empty());
    };
    const auto canSize = [scene](bool equalSlots) {
        return equalSlots || std::ranges::all_of(scene->timelines(), &Timeline::knows_room);
    };
    const auto canCount = [scene](Metric metric) {
        return !scene->timeline || scene->timeline->knows_shapes() || scene->timeline->metric() == metric;
    };
    const auto canOrder = [scene](RowOrder order) {
        return scene->timeline ? canOrderRows(*scene->timeline, order) : order == RowOrder::sm;
    };
    const auto canTime = [scene](bool cycles) {
        const bool timedInCycles = scene->timeline && scene->timeline->trace().unit == TimeUnit::cycles;
        return canShowCycles(*scene) || cycles == timedInCycles;
    };
    addChoice(tr("Colour by"), tr("Colour"), Qt::Key_C, colorByNames, &ViewOptions::colorBy, canColor);
    addChoice(tr("Occupancy overlay"), tr("Overlay"), Qt::Key_O, metricNames, &ViewOptions::metric, canCount);
    addChoice(tr("Height of bars"), tr("Bars"), Qt::Key_B, barHeightNames, &ViewOptions::equalSlots, canSize);
    addChoice(tr("Order rows by"), tr("Rows"), Qt::Key_G, rowOrderNames, &ViewOptions::rowOrder, canOrder);
    addChoice(tr("Time axis"), tr("Axis"), Qt::Key_T, timeUnitNames, &ViewOptions::cycles, canTime);
}

void ViewActions::addPanels() {
    auto* menu = new QMenu(tr("Timeline panels"), &m_chart);
    for (const BandKind& panel : panelKinds()) {
        QAction* action = addCheckable(*menu, panel.label);
        connect(action, &QAction::triggered, this, [this, key = panel.key](bool checked) {
            m_chart.edit([&](Scene& scene) { scene.options.setShown(key, checked); });
        });
        connect(menu, &QMenu::aboutToShow, action, [this, action, panel] {
            action->setText(inVendorsWords(panel.label));
            action->setChecked(m_chart.scene().options.shows(panel.key));
        });
    }
    m_inMenu << menu->menuAction();
}

void ViewActions::populateMenu(QMenu* menu) const {
    for (QAction* action : m_inMenu) {
        if (action != nullptr) {
            menu->addAction(action);
        } else {
            menu->addSeparator();
        }
    }
}

void ViewActions::showKeys() const {
    QList<std::pair<QString, QString>> rows;
    for (const QAction* action : m_withKeys) {
        QStringList keys;
        for (const QKeySequence& key : action->shortcuts()) {
            if (key[0].keyboardModifiers() == Qt::NoModifier) {
                keys << key.toString(QKeySequence::NativeText);
            }
        }
        rows.append({keys.join(tr("  or  ")), action->text()});
    }
    rows.append({{tr("Click"), tr("Select a turn, block, launch or range")},
                 {tr("Click on an axis"), tr("Place the time cursor, which can be dragged")},
                 {tr("Double-click"), tr("Select and fit")},
                 {tr("Drag"), tr("Pan; on the strip, move the view")},
                 {tr("Shift+drag"), tr("Measure a range; also drag on the axis")},
                 {tr("Wheel"), tr("Scroll; with Shift, pan")},
                 {tr("Ctrl+wheel, pinch"), tr("Zoom at the pointer")},
                 {tr("Ctrl+Shift+wheel"), tr("Change the height of rows")}});

    auto* dialog = new QDialog(&m_chart);
    dialog->setObjectName("timelineKeys");
    dialog->setWindowTitle(tr("Timeline keys"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* grid = new QGridLayout(dialog);
    grid->setContentsMargins(20, 16, 20, 12);
    grid->setHorizontalSpacing(18);
    const int perColumn = static_cast<int>(rows.size() + 1) / 2;
    for (int i = 0; i < rows.size(); ++i) {
        auto* key = new QLabel(rows[i].first);
        key->setFont(uiFont(defaultFontPixels, QFont::DemiBold));
        grid->addWidget(key, i % perColumn, i / perColumn * 2, Qt::AlignRight);
        grid->addWidget(new QLabel(rows[i].second), i % perColumn, i / perColumn * 2 + 1);
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    grid->addWidget(buttons, perColumn, 0, 1, 4);
    dialog->open();
}

} // namespace smscope
