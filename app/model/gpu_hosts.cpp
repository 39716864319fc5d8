#include "app/model/gpu_hosts.h"

#include "app/support/text.h"

#include <algorithm>

namespace smscope {
namespace {

QString whyNoGpu(const AgentInventory& inventory) {
    if (!inventory.gpus.empty()) {
        return {};
    }
    const auto driver = std::ranges::find(inventory.components, "driver", &AgentComponent::name);
    return driver != inventory.components.end() && !driver->found ? toQt(driver->detail)
                                                                  : "The driver reports no GPU.";
}

} // namespace

GpuHosts::Host& GpuHosts::host(const QString& via) {
    const auto [place, added] = m_hosts.try_emplace(via);
    Host& found = place->second;
    if (added) {
        found.runner = std::make_unique<GpuRunner>(via.toStdString());
        m_workers.watch(found.worker);
    }
    return found;
}

void GpuHosts::search(const QString& via) {
    if (!gpus(via).empty()) {
        return;
    }
    Host& asked = host(via);
    const auto finish = [this, &asked, via](const QString& problem) {
        asked.problem = problem;
        Q_EMIT searched(via);
    };
    const auto work = [&asked](const Progress& progress) { return asked.runner->inventory(progress); };
    const auto done = [&asked, finish](const AgentInventory& inventory) {
        asked.inventory = inventory;
        finish(whyNoGpu(inventory));
    };
    asked.worker.enqueue({via.isEmpty() ? "Looking for a GPU" : "Connecting through " + via, work, done,
                          [finish](const Error& error) { finish(error.what()); }});
}

std::vector<Device> GpuHosts::gpus(const QString& via) const {
    const auto found = m_hosts.find(via);
    return found != m_hosts.end() && found->second.inventory ? found->second.inventory->gpus
                                                             : std::vector<Device>{};
}

std::optional<Device> GpuHosts::device(const Target& target) const {
    const std::vector<Device> found = gpus(target.via);
    return target.isGpu() && target.gpu < std::ssize(found)
               ? std::optional(found[static_cast<size_t>(target.gpu)])
               : std::nullopt;
}

QString GpuHosts::problem(const QString& via) const {
    const auto found = m_hosts.find(via);
    return found != m_hosts.end() ? found->second.problem : QString();
}

void GpuHosts::cancelAll() {
    for (auto& [via, each] : m_hosts) {
        each.worker.cancelAll();
    }
}

void GpuHosts::dropRuns() {
    for (auto& [via, each] : m_hosts) {
        each.worker.dropSuperseding();
    }
}

} // namespace smscope
