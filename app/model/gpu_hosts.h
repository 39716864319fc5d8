#pragma once

#include "app/support/workers.h"
#include "core/client/gpu_runner.h"

#include <map>

namespace smscope {

/// Where the knobs' scenario runs.
struct Target {
    enum class Kind { simulator, gpu, whatIf };

    Kind kind = Kind::simulator;
    QString via; ///< A command prefix such as "ssh host"; empty for this machine.
    int gpu = 0;

    [[nodiscard]] bool isGpu() const { return kind == Kind::gpu; }
    bool operator==(const Target&) const = default;
};

/// The agents that the window talks to, each on a thread of its own, so that one that waits for a password
/// or in a queue holds up nothing else. An agent starts when it is first needed.
class GpuHosts : public QObject {
    Q_OBJECT

public:
    struct Host {
        std::unique_ptr<GpuRunner> runner; ///< For jobs of `worker` only.
        std::optional<AgentInventory> inventory;
        QString problem; ///< Why the last search found no GPU.
        Worker worker{[this] { runner.reset(); }};
    };

    explicit GpuHosts(Workers& workers) : m_workers(workers) {}

    Host& host(const QString& via);
    /// Asks for the host's GPUs, unless some are known.
    void search(const QString& via);
    /// Empty until a search has found some.
    [[nodiscard]] std::vector<Device> gpus(const QString& via) const;
    [[nodiscard]] std::optional<Device> device(const Target& target) const;
    /// Empty unless a search has ended without a GPU.
    [[nodiscard]] QString problem(const QString& via) const;
    void dropRuns();
    void cancelAll();

Q_SIGNALS:
    void searched(const QString& via);

private:
    Workers& m_workers;
    std::map<QString, Host> m_hosts;
};

} // namespace smscope
