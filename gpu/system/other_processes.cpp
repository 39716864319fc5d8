#include "gpu/system/other_processes.h"

#include "core/base/error.h"
#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "gpu/system/shared_library.h"

namespace smscope {

// NVML comes with the driver but its header does not, and three functions of plain types are all it takes.
std::optional<Note> shared_gpu_warning(const std::string& pci_bus_id, unsigned own_processes) {
    try {
        static const SharedLibrary nvml({"libnvidia-ml.so.1"});
        static const bool ready = nvml.loaded() && nvml.get<int()>("nvmlInit_v2")() == 0;
        void* gpu = nullptr;
        if (!ready || nvml.get<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2")(
                          pci_bus_id.c_str(), &gpu) != 0) {
            return {};
        }
        // Asked with no room for the list, it reports the count. Process ids would not help: in a
        // container they are the host's.
        unsigned count = 0;
        nvml.get<int(void*, unsigned*, void*)>("nvmlDeviceGetComputeRunningProcesses_v3")(gpu, &count,
                                                                                          nullptr);
        if (count > own_processes) {
            return Note{NoteCode::gpu_shared, {count - own_processes}};
        }
        return {};
    } catch (const Error&) {
        return {};
    }
}

} // namespace smscope
