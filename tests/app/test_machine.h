#pragma once

#include "core/base/file.h"
#include "core/client/agent_places.h"
#include "tests/support/scratch_directory.h"

#include <QByteArray>
#include <QtGlobal>

#include <fmt/core.h>

namespace smscope::test {

/// Sets an environment variable for as long as it lives.
class VariableOverride {
public:
    VariableOverride(const char* name, const std::string& value) : m_name(name), m_before(qgetenv(name)) {
        qputenv(name, value.c_str());
    }
    ~VariableOverride() {
        if (m_before.isNull()) {
            qunsetenv(m_name);
        } else {
            qputenv(m_name, m_before);
        }
    }
    VariableOverride(const VariableOverride&) = delete;
    VariableOverride& operator=(const VariableOverride&) = delete;

private:
    const char* m_name;
    QByteArray m_before;
};

/// For a fixture: a machine with settings of its own, and no GPU whatever this machine has.
class TestMachine {
protected:
    /// From now on the machine has a real agent process, which offers a simulated H200. False if none was
    /// built.
    bool installAgent() {
        writeProgram("agent", fmt::format("echo $$ > '{}'\nSMSCOPE_AGENT_SIMULATE=1 exec '{}' \"$@\"",
                                          scratch / "agent.pid", realAgent));
        return std::filesystem::exists(realAgent);
    }

    void writeProgram(const std::string& name, const std::string& commands) {
        write_file(scratch / name, "#!/bin/sh\n" + commands + "\n");
        std::filesystem::permissions(scratch / name, std::filesystem::perms::owner_all);
    }

    int agentPid() { return std::stoi(read_file(scratch / "agent.pid")); }

    ScratchDirectory scratch;
    ScratchDirectory config;
    const std::string realAgent = local_agent_path();

private:
    VariableOverride m_agent{"SMSCOPE_AGENT", scratch / "agent"};
    VariableOverride m_config{"SMSCOPE_CONFIG_DIR", config.path().string()};
    VariableOverride m_data{"XDG_DATA_HOME", scratch / "data"};
};

} // namespace smscope::test
