#include "app/ui/views/timeline/timeline_view.h"

#include "app/ui/views/timeline/chart.h"
#include "app/ui/views/timeline/chart_input.h"
#include "app/ui/views/timeline/view_actions.h"
#include "core/timeline/queries.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QMenu>
#include <QRegularExpression>
#include <QToolButton>
#include <QToolTip>

namespace smscope {
namespace {

/// The linear index that "1008" or "(3, 4, 0)" names in `launch`.
std::optional<std::int64_t> blockIndexIn(const LaunchTrace& launch, const QString& text) {
    static const QRegularExpression position(
        R"(^\s*\(?\s*(\d{1,10})(?:[\s,]+(\d{1,10})(?:[\s,]+(\d{1,10}))?)?\s*\)?\s*$)");
    const QRegularExpressionMatch match = position.match(text);
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    const std::int64_t x = match.captured(1).toLongLong();
    const std::int64_t y = match.captured(2).toLongLong();
    const std::int64_t z = match.captured(3).toLongLong();
    if (match.lastCapturedIndex() == 1) {
        return x;
    }
    if (!launch.grid || x >= launch.grid->x || y >= launch.grid->y || z >= launch.grid->z) {
        return std::nullopt;
    }
    return launch.grid->index_of(
        {static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y), static_cast<std::uint32_t>(z)});
}

} // namespace

struct TimelineView::Parts {
    TimelineChart* chart = nullptr;
    ViewActions* actions = nullptr;
    QLineEdit* find = nullptr;
};

TimelineView::TimelineView(QWidget* parent) : QWidget(parent), m_parts(std::make_unique<Parts>()) {
    auto* chart = m_parts->chart = new TimelineChart(this);
    auto* find = m_parts->find = new QLineEdit(this);
    new ChartInput(chart);
    m_parts->actions = new ViewActions(chart, [find] {
        find->setFocus(Qt::ShortcutFocusReason);
        find->selectAll();
    });
    setFocusProxy(chart);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    connect(chart, &TimelineChart::timelineChanged, this, &TimelineView::timelineChanged);
    connect(chart, &TimelineChart::selectionChanged, this, &TimelineView::selectionChanged);
    connect(chart, &TimelineChart::optionsChanged, this, &TimelineView::optionsChanged);
    connect(chart, &TimelineChart::painted, this, &TimelineView::painted);
    chart->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(chart, &QWidget::customContextMenuRequested, this, [this, chart](QPoint point) {
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        populateMenu(menu);
        menu->popup(chart->mapToGlobal(point));
    });

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(6, 4, 8, 0);
    bar->setSpacing(2);
    const auto addButton = [&] {
        auto* button = new QToolButton(this);
        button->setAutoRaise(true);
        button->setFocusPolicy(Qt::TabFocus);
        button->setFont(uiFont(12));
        bar->addWidget(button);
        return button;
    };
    for (const ViewActions::Choice& choice : m_parts->actions->choices()) {
        QToolButton* button = addButton();
        // Not setMenu(), whose arrow would cost the bar its fit in a small window.
        connect(button, &QToolButton::clicked, this, [button, menu = choice.menu] {
            menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
        });
        button->setToolTip(choice.menu->title());
        button->setMinimumWidth(48);
        const auto label = [button, choice] { button->setText(choice.shortTitle + ": " + choice.current()); };
        connect(chart, &TimelineChart::optionsChanged, button, label);
        connect(chart, &TimelineChart::timelineChanged, button, label);
        label();
    }
    bar->addStretch();
    find->setObjectName("findBlock");
    find->setPlaceholderText(tr("Find block"));
    find->setToolTip(tr("An index such as 1008, or a position such as (3, 4, 0)"));
    find->setAccessibleName(tr("Find block"));
    find->setFont(uiFont(12));
    find->setMinimumWidth(84);
    find->setMaximumWidth(130);
    bar->addWidget(find);
    connect(find, &QLineEdit::returnPressed, this, [this, find, chart] {
        if (findBlock(find->text())) {
            chart->setFocus();
        } else {
            QToolTip::showText(find->mapToGlobal(find->rect().bottomLeft()),
                               tr("No such block. Type an index, or a position such as (3, 4, 0)."), find);
        }
    });
    QToolButton* keys = addButton();
    keys->setText("?");
    keys->setToolTip(tr("Keys and mouse"));
    keys->setAccessibleName(keys->toolTip());
    connect(keys, &QToolButton::clicked, this, &TimelineView::showKeys);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(chart, 1);
}

TimelineView::~TimelineView() = default;

void TimelineView::setTimeline(TimelinePtr timeline, Keep keep) {
    const bool keepsZoom = keep == Keep::view && !m_parts->chart->showsWhole();
    m_parts->chart->edit([&](Scene& scene) {
        const auto block = scene.selection.block();
        const std::int64_t index = block ? std::int64_t{scene.timeline->block(*block).index} : -1;
        scene.timeline = std::move(timeline);
        scene.findings.clear();
        scene.highlighted.reset();
        scene.selection.position.reset();
        scene.window = keepsZoom ? scene.window : scene.wholeWindow();
        if (keep == Keep::nothing) {
            scene.selection = {};
            scene.firstRow = 0;
        } else if (block && scene.timeline && block->launch < scene.timeline->launches().size()) {
            if (const auto found = find_block(*scene.timeline, block->launch, index)) {
                scene.selection.position = found->position;
            }
        }
    });
}

void TimelineView::setReference(Reference reference) {
    const bool whole = m_parts->chart->showsWhole();
    m_parts->chart->edit([&](Scene& scene) {
        scene.reference = std::move(reference);
        scene.window = whole ? scene.wholeWindow() : scene.window;
    });
}

void TimelineView::setFindings(std::vector<Finding> findings) {
    m_parts->chart->edit([&](Scene& scene) { scene.findings = std::move(findings); });
}

void TimelineView::highlight(const std::optional<Finding>& finding) {
    TimelineChart& chart = *m_parts->chart;
    chart.edit([&](Scene& scene) { scene.highlighted = finding; });
    if (!finding || !scene().timeline) {
        return;
    }
    chart.revealTime(finding->where);
    const Timeline& timeline = *scene().timeline;
    const int device = finding->launch && *finding->launch < timeline.launches().size()
                           ? timeline.launches()[*finding->launch].device
                           : 0;
    const auto row = std::ranges::find_if(timeline.rows(), [&](const Row& each) {
        return each.device == device && (finding->sms.empty() || each.sm == finding->sms.front());
    });
    if (row != timeline.rows().end() && (!finding->sms.empty() || timeline.devices().size() > 1)) {
        chart.revealRow(static_cast<size_t>(row - timeline.rows().begin()));
    }
}

const Scene& TimelineView::scene() const {
    return m_parts->chart->scene();
}

void TimelineView::setOptions(const ViewOptions& options) {
    m_parts->chart->edit([&](Scene& scene) { scene.options = options; });
}

void TimelineView::select(const Selection& selection) {
    m_parts->chart->select(selection);
}

void TimelineView::revealSelection() {
    m_parts->chart->revealSelection();
}

void TimelineView::fitSelection() {
    m_parts->chart->fitSelection();
}

void TimelineView::fitAll() {
    setWindow(scene().wholeWindow());
}

void TimelineView::setWindow(TimeWindow window) {
    m_parts->chart->setWindow(window);
}

bool TimelineView::findBlock(const QString& text) {
    const TimelinePtr timeline = scene().timeline;
    const auto findIn = [&](size_t launch) {
        const auto index = timeline->blocks(launch).empty()
                               ? std::nullopt
                               : blockIndexIn(timeline->trace().launches[launch], text);
        return index ? find_block(*timeline, launch, *index) : std::nullopt;
    };
    std::optional<BlockRef> found = selection().launch ? findIn(*selection().launch) : std::nullopt;
    for (size_t launch = 0; timeline && !found && launch < timeline->launches().size(); ++launch) {
        found = findIn(launch);
    }
    if (found) {
        select({found->launch, found->position, {}});
        revealSelection();
    }
    return found.has_value();
}

void TimelineView::populateMenu(QMenu* menu) {
    m_parts->actions->populateMenu(menu);
}

void TimelineView::showKeys() {
    m_parts->actions->showKeys();
}

QVariantMap TimelineView::saveState() const {
    const ViewOptions& saved = options();
    QVariantMap state{{"color", nameOf(colorByNames, saved.colorBy).key},
                      {"overlay", nameOf(metricNames, saved.metric).key},
                      {"order", nameOf(rowOrderNames, saved.rowOrder).key},
                      {"axis", nameOf(timeUnitNames, saved.cycles).key}};
    for (const auto& panel : panelNames) {
        state[panel.key] = saved.*panel.value;
    }
    return state;
}

void TimelineView::restoreState(const QVariantMap& state) {
    ViewOptions restored;
    readNamed(colorByNames, state["color"].toString(), restored.colorBy);
    readNamed(metricNames, state["overlay"].toString(), restored.metric);
    readNamed(rowOrderNames, state["order"].toString(), restored.rowOrder);
    readNamed(timeUnitNames, state["axis"].toString(), restored.cycles);
    for (const auto& panel : panelNames) {
        restored.*panel.value = state.value(panel.key, true).toBool();
    }
    setOptions(restored);
}

} // namespace smscope
