#include "app/panels/device_picker.h"

#include "app/panels/parts.h"
#include "core/base/units.h"
#include "core/device/catalogue.h"

#include <QAbstractItemView>

namespace smscope {

QString deviceLabel(const Device& device) {
    const QString name = device.name.empty() ? "Unknown device" : toQt(device.name);
    return device.sm_count > 0 ? name + ", " + toQt(format_count(device.sm_count, words_for(device.arch).sm))
                               : name;
}

DevicePicker::DevicePicker() {
    setAccessibleName("Device");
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
        setItemData(count() - 1, plainToolTip(toQt(device.id + ", " + device.arch.name)), Qt::ToolTipRole);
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
