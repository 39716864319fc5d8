#pragma once

#include "core/base/note.h"

#include <optional>
#include <string>

namespace smscope {

/// A warning if more than `own_processes` programs compute on the GPU with this PCI bus id; otherwise,
/// or if the driver will not say, empty. Needs no CUDA context.
std::optional<Note> shared_gpu_warning(const std::string& pci_bus_id, unsigned own_processes);

} // namespace smscope
