#pragma once

#include "app/model/workspace.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace smscope {

class DevicePicker;
class SourceBadge;

/// Where the knobs run, on which device, and where the picture came from.
class TargetBar : public QWidget {
    Q_OBJECT

public:
    explicit TargetBar(Workspace& workspace);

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
    void addEntriesOf(const QString& via, std::vector<Entry>& all) const;
    [[nodiscard]] int indexOf(const Target& target) const;
    void refresh();
    void showTargets();
    void showDevice();
    void chooseEntry(int index);

    Workspace& m_workspace;
    Session& m_session;
    std::vector<Entry> m_entries;
    QLabel* m_label;
    QComboBox* m_targets;
    DevicePicker* m_devices;
    QLabel* m_unverified;
    SourceBadge* m_badge;
};

} // namespace smscope
