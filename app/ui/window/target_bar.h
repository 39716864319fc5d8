#pragma once

#include "app/model/gpu_hosts.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace smscope {

class DevicePicker;
class Session;
class SourceBadge;

/// Where the knobs run, on which device, and where the picture came from.
class TargetBar : public QWidget {
    Q_OBJECT

public:
    TargetBar(Session& session, GpuHosts& hosts);

    void setRemoteTargets(const QStringList& prefixes);
    void reloadDevices();
    /// Picks `target` in the list as a user would; false if the list does not offer it.
    bool pick(const Target& target);

Q_SIGNALS:
    void remoteTargetsAsked();

private:
    struct Entry {
        QString label;
        std::optional<Target> target; ///< Empty for the entry that edits the remote targets.
        QString help;

        bool operator==(const Entry&) const = default;
    };

    [[nodiscard]] std::vector<Entry> entries() const;
    void refresh();
    void chooseEntry(int index);

    Session& m_session;
    GpuHosts& m_hosts;
    QStringList m_remotes;
    std::vector<Entry> m_entries;
    QLabel* m_label;
    QComboBox* m_targets;
    DevicePicker* m_devices;
    QLabel* m_unchecked;
    SourceBadge* m_badge;
};

} // namespace smscope
