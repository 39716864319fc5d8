#pragma once

#include "core/device/device.h"

#include <QComboBox>

namespace smscope {

/// The catalogue's products, then its architectures. An item's data is the name that find_device() takes.
class DevicePicker : public QComboBox {
public:
    DevicePicker();

    /// Reads the catalogue again, since the user's own devices are part of it.
    void reload();
    /// Shows `device`, as an extra item with no data if the catalogue lacks it.
    void showDevice(const Device& device);

private:
    bool m_hasExtra = false;
};

/// "NVIDIA H200, 132 SMs"
QString deviceLabel(const Device& device);

} // namespace smscope
