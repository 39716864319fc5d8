#include "app/support/widgets/device_picker.h"

#include "app/support/text.h"
#include "core/base/units.h"
#include "core/device/catalogue.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QListView>

namespace smscope {
namespace {

/// Typing "4090" finds it, although nearly every name starts with its vendor.
class DeviceList : public QListView {
public:
    void keyboardSearch(const QString& typed) override {
        const bool continues =
            m_sinceKey.isValid() && m_sinceKey.elapsed() < 2 * QApplication::keyboardInputInterval();
        m_sinceKey.start();
        m_typed = continues ? m_typed + typed : typed;
        for (const int role : {Qt::UserRole, Qt::DisplayRole}) {
            if (const QModelIndexList found =
                    model()->match(model()->index(0, 0), role, m_typed, 1, Qt::MatchContains);
                !found.isEmpty()) {
                setCurrentIndex(found.front());
                return;
            }
        }
    }

private:
    QElapsedTimer m_sinceKey;
    QString m_typed;
};

} // namespace

QString deviceLabel(const Device& device) {
    const QString name = device.name.empty() ? "Unknown device" : plainText(device.name);
    return device.sm_count > 0 ? name + ", " + toQt(format_count(device.sm_count, words_for(device.arch).sm))
                               : name;
}

DevicePicker::DevicePicker() {
    setAccessibleName("Device");
    setView(new DeviceList);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(18);
    setMaxVisibleItems(24);
    reload();
}

void DevicePicker::reload() {
    clear();
    m_hasExtra = false;
    for (const Device& device : catalogue()) {
        addItem(deviceLabel(device), toQt(device.id));
        setItemData(count() - 1, plainToolTip(plainText(device.id + ", " + device.arch.name)),
                    Qt::ToolTipRole);
    }
    insertSeparator(count());
    for (const Architecture& arch : architectures()) {
        addItem(deviceLabel(find_device(arch.name)), toQt(arch.name));
    }
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + 24);
}

void DevicePicker::showDevice(const Device& device) {
    const QString label = deviceLabel(device);
    if (currentText() == label) {
        return;
    }
    if (std::exchange(m_hasExtra, false)) {
        removeItem(0);
    }
    if (findText(label) < 0) {
        insertItem(0, label);
        m_hasExtra = true;
    }
    setCurrentIndex(findText(label));
}

} // namespace smscope
