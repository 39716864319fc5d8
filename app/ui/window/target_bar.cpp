#include "app/ui/window/target_bar.h"

#include "app/support/text.h"
#include "app/support/widgets/device_picker.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/scrolling.h"
#include "app/ui/window/source_badge.h"

#include <QAbstractItemView>
#include <QHBoxLayout>

#include <algorithm>

namespace smscope {
namespace {

void fitCurrentText(QComboBox& list, int leastWidth, int mostWidth) {
    constexpr int arrowAndMargins = 40;
    list.setFixedWidth(std::clamp(list.fontMetrics().horizontalAdvance(list.currentText()) + arrowAndMargins,
                                  leastWidth, mostWidth));
}

} // namespace

TargetBar::TargetBar(Workspace& workspace)
    : m_workspace(workspace), m_session(workspace.session), m_label(makeLabel("Target", Tone::muted)),
      m_targets(new QComboBox), m_devices(new DevicePicker), m_unverified(new ElidedLabel(Tone::warning)),
      m_badge(new SourceBadge) {
    m_targets->setObjectName("target");
    m_targets->setAccessibleName("Target");
    m_targets->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_devices->setObjectName("device");
    m_unverified->setObjectName("unchecked");
    m_unverified->setText("Unverified");
    m_unverified->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_unverified->setToolTip(
        plainToolTip("Occupancy follows this architecture's published limits, but the model's scheduling was "
                     "never compared with a recording of this device."));
    for (QWidget* list : QWidgetList{m_targets, m_devices}) {
        list->setFixedHeight(28);
        ignoreWheelUnlessFocused(list);
    }
    auto* line = new QHBoxLayout(this);
    line->setContentsMargins({});
    line->setSpacing(8);
    line->addStretch(1);
    for (QWidget* part : QWidgetList{m_label, m_targets, m_devices, m_unverified, m_badge}) {
        line->addWidget(part);
    }

    connect(m_targets, &QComboBox::activated, this, &TargetBar::chooseEntry);
    connect(m_devices, &QComboBox::activated, this, [this] {
        if (const QString name = m_devices->currentData().toString(); !name.isEmpty()) {
            m_session.setDevice(name.toStdString());
        }
    });
    connect(&m_session, &Session::setupChanged, this, &TargetBar::refresh);
    // A refused choice must not stay in the lists.
    connect(&m_session, &Session::refused, this, &TargetBar::refresh);
    connect(&m_session, &Session::pictureChanged, this, [this] {
        m_badge->describe(*m_session.picture());
        refresh();
    });
    connect(&workspace.preferences, &Preferences::changed, this, &TargetBar::refresh);
    connect(&workspace.documents, &Documents::deviceSaved, this, [this] {
        m_devices->reload();
        refresh();
    });
    refresh();
}

bool TargetBar::pick(const Target& target) {
    const int index = indexOf(target);
    if (index >= 0) {
        Q_EMIT m_targets->activated(index);
    }
    return index >= 0;
}

/// Negative if it is not offered.
int TargetBar::indexOf(const Target& target) const {
    const auto found = std::ranges::find(m_entries, std::optional(target), &Entry::target);
    return found == m_entries.end() ? -1 : static_cast<int>(found - m_entries.begin());
}

std::vector<TargetBar::Entry> TargetBar::entries() const {
    QStringList machines = QStringList{QString()} + m_workspace.preferences.settings().remoteTargets;
    // The command line may have named one that is not remembered.
    machines << toQt(m_session.target().via) << toQt(m_workspace.targets.preferred().via);
    machines.removeDuplicates();
    std::vector<Entry> all;
    for (const QString& via : std::as_const(machines)) {
        addEntriesOf(via, all);
    }
    all.push_back({"Simulator", Target::simulator(), "Predicts the schedule on any device, with no GPU."});
    if (!m_session.refusalBy(Target::what_if())) {
        all.push_back({"What if", Target::what_if(),
                       "Replays the measured block durations with other knobs, or on another device."});
    }
    all.push_back(
        {"Remote GPUs…", std::nullopt, "Run on another machine, through ssh or any other command."});
    return all;
}

/// An entry for each of the machine's GPUs, or one for the machine while none is known; then its OpenCL
/// devices.
void TargetBar::addEntriesOf(const QString& via, std::vector<Entry>& all) const {
    const std::string prefix = via.toStdString();
    if (m_workspace.targets.gpus(prefix).empty()) {
        const QString whyNoGpu = m_workspace.targets.whyNoGpu(prefix);
        const QString machine = via.isEmpty() ? "This machine" : via;
        all.push_back(
            {whyNoGpu.isEmpty() ? machine : machine + " (no GPU found)", Target::on_gpu(prefix), whyNoGpu});
    }
    for (const auto& [api, heading] : {std::pair{GpuApi::cuda, "GPU"}, {GpuApi::opencl, "OpenCL"}}) {
        int index = 0;
        for (const Device& device : m_workspace.targets.gpus(prefix, api)) {
            const Target target{RunMethod::measure, prefix, index++, api};
            const QString label = QString("%1 %2: ").arg(heading).arg(target.gpu) + deviceLabel(device);
            const std::optional<Error> refusal = m_session.refusalBy(target);
            all.push_back({via.isEmpty() ? label : via + ", " + label, target,
                           refusal ? messageOf(*refusal) : QString()});
        }
    }
}

void TargetBar::refresh() {
    showTargets();
    showDevice();
}

void TargetBar::showTargets() {
    if (std::vector<Entry> wanted = entries(); wanted != m_entries) {
        m_entries = std::move(wanted);
        m_targets->clear();
        for (const Entry& entry : m_entries) {
            m_targets->addItem(plainText(entry.label.toStdString()));
            m_targets->setItemData(m_targets->count() - 1, plainToolTip(entry.help), Qt::ToolTipRole);
        }
        m_targets->view()->setMinimumWidth(m_targets->view()->sizeHintForColumn(0) + 24);
    }
    m_targets->setCurrentIndex(indexOf(m_session.target()));
    fitCurrentText(*m_targets, 110, 380);
    m_targets->setVisible(m_session.hasKnobs());
    m_label->setVisible(m_session.hasKnobs());
}

void TargetBar::showDevice() {
    const Setup& setup = m_session.setup();
    const bool usesModel = m_session.hasKnobs() && !m_session.target().is_gpu();
    m_devices->setVisible(usesModel);
    m_devices->showDevice(setup.device);
    fitCurrentText(*m_devices, 180, 270);
    const bool showsMeasurement = setup.original && setup.original->source() != Source::simulated;
    m_unverified->setVisible(usesModel && !showsMeasurement && !setup.device.scheduling.checked);
}

void TargetBar::chooseEntry(int index) {
    // A copy, since either branch rebuilds the entries.
    const std::optional<Target> target = m_entries.at(static_cast<size_t>(index)).target;
    if (target) {
        m_session.setTarget(*target);
    } else {
        refresh();
        Q_EMIT remoteTargetsAsked();
    }
}

} // namespace smscope
