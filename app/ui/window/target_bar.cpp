#include "app/ui/window/target_bar.h"

#include "app/model/session.h"
#include "app/support/text.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/scrolling.h"
#include "app/ui/window/device_picker.h"
#include "app/ui/window/source_badge.h"

#include <QAbstractItemView>
#include <QHBoxLayout>

#include <algorithm>

namespace smscope {

TargetBar::TargetBar(Session& session, GpuHosts& hosts)
    : m_session(session), m_hosts(hosts), m_label(makeLabel("Target", Tone::muted)), m_targets(new QComboBox),
      m_devices(new DevicePicker), m_unchecked(new ElidedLabel(Tone::warning)), m_badge(new SourceBadge) {
    m_targets->setObjectName("target");
    m_targets->setAccessibleName("Target");
    m_targets->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_devices->setObjectName("device");
    m_unchecked->setObjectName("unchecked");
    m_unchecked->setText("Unverified");
    m_unchecked->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_unchecked->setToolTip(
        plainToolTip("Occupancy follows this architecture's published limits, but the model's scheduling was "
                     "never compared with a recording of this device."));
    for (QComboBox* list : std::initializer_list<QComboBox*>{m_targets, m_devices}) {
        list->setFixedHeight(28);
        ignoreWheelUnlessFocused(list);
    }
    auto* line = new QHBoxLayout(this);
    line->setContentsMargins({});
    line->setSpacing(8);
    line->addStretch(1);
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_label, m_targets, m_devices, m_unchecked, m_badge}) {
        line->addWidget(part);
    }

    connect(m_targets, &QComboBox::activated, this, &TargetBar::chooseEntry);
    connect(m_devices, &QComboBox::activated, this, [this] {
        if (const QString name = m_devices->currentData().toString(); !name.isEmpty()) {
            m_session.setDevice(name.toStdString());
        }
    });
    connect(&session, &Session::setupChanged, this, &TargetBar::refresh);
    connect(&session, &Session::refused, this, &TargetBar::refresh);
    connect(&session, &Session::pictureChanged, this, [this] {
        m_badge->setSource(m_session.picture()->source());
        refresh();
    });
    refresh();
}

void TargetBar::setRemoteTargets(const QStringList& prefixes) {
    m_remotes = prefixes;
    refresh();
}

void TargetBar::reloadDevices() {
    m_devices->reload();
    refresh();
}

bool TargetBar::pick(const Target& target) {
    const auto found = std::ranges::find(m_entries, std::optional(target), &Entry::target);
    if (found == m_entries.end()) {
        return false;
    }
    Q_EMIT m_targets->activated(static_cast<int>(found - m_entries.begin()));
    return true;
}

std::vector<TargetBar::Entry> TargetBar::entries() const {
    std::vector<Entry> all;
    QStringList hosts = QStringList{QString()} + m_remotes;
    if (!hosts.contains(m_session.target().via)) {
        hosts << m_session.target().via;
    }
    for (const QString& via : std::as_const(hosts)) {
        const std::vector<Device> gpus = m_hosts.gpus(via);
        for (int gpu = 0; gpu < std::ssize(gpus); ++gpu) {
            const QString label =
                QString("GPU %1: %2").arg(gpu).arg(deviceLabel(gpus[static_cast<size_t>(gpu)]));
            all.push_back({via.isEmpty() ? label : via + ", " + label, Target{Target::Kind::gpu, via, gpu}});
        }
        if (gpus.empty()) {
            const QString problem = m_hosts.problem(via);
            all.push_back(
                {(via.isEmpty() ? "This machine" : via) + (problem.isEmpty() ? "" : " (no GPU found)"),
                 Target{Target::Kind::gpu, via}, problem});
        }
    }
    all.push_back({"Simulator", Target{}, "Predicts the schedule on any device, with no GPU."});
    if (m_session.canReplay()) {
        all.push_back({"What if", Target{Target::Kind::whatIf},
                       "Replays the measured block durations with other knobs, or on another device."});
    }
    all.push_back(
        {"Remote GPUs…", std::nullopt, "Run on another machine, through ssh or any other command."});
    return all;
}

void TargetBar::refresh() {
    if (std::vector<Entry> wanted = entries(); wanted != m_entries) {
        m_entries = std::move(wanted);
        m_targets->clear();
        for (const Entry& entry : m_entries) {
            m_targets->addItem(entry.label);
            m_targets->setItemData(m_targets->count() - 1, plainToolTip(entry.help), Qt::ToolTipRole);
        }
        m_targets->view()->setMinimumWidth(m_targets->view()->sizeHintForColumn(0) + 24);
    }
    const Target& target = m_session.target();
    m_targets->setCurrentIndex(static_cast<int>(
        std::ranges::find(m_entries, std::optional(target), &Entry::target) - m_entries.begin()));
    m_targets->setFixedWidth(
        std::clamp(fontMetrics().horizontalAdvance(m_targets->currentText()) + 40, 110, 380));
    m_targets->setVisible(m_session.hasKnobs());
    m_label->setVisible(m_session.hasKnobs());

    const Device& device = m_session.setup().device;
    const bool modelled = !target.isGpu() && m_session.hasKnobs();
    m_devices->setVisible(modelled);
    m_devices->showDevice(device);
    m_devices->setFixedWidth(
        std::clamp(fontMetrics().horizontalAdvance(m_devices->currentText()) + 40, 180, 270));
    const bool measuredFile =
        m_session.setup().original && m_session.setup().original->source() != Source::simulated;
    m_unchecked->setVisible(modelled && !measuredFile && !device.scheduling.checked);
}

void TargetBar::chooseEntry(int index) {
    const std::optional<Target> target = m_entries.at(static_cast<size_t>(index)).target;
    if (target) {
        m_session.setTarget(*target);
    } else {
        refresh();
        Q_EMIT remoteTargetsAsked();
    }
}

} // namespace smscope
