#pragma once

#include "core/base/file.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_directory.h"

#include <QCoreApplication>
#include <QProcess>
#include <QTest>

#include <unistd.h>

namespace smscope::test {

inline constexpr int recordingPatienceMs = 60'000;

inline std::string builtProgram(const char* name) {
    return QCoreApplication::applicationDirPath().toStdString() + "/" + name;
}

/// A command that records one launch of three blocks, and then runs `script` in a shell.
inline std::vector<std::string> launchThen(const std::string& script) {
    return {"sh", "-c", "'" + builtProgram("smscope-fake-program") + "'; " + script, "sh"};
}

inline const std::string waitForInterrupt = "echo ready; exec sleep 100";

/// The real program, in a process group of its own as under a shell.
class SmscopeProcess {
public:
    SmscopeProcess(std::vector<std::string> arguments, const std::vector<std::string>& command = {},
                   const QStringList& variables = {}) {
        arguments.insert(arguments.end(), command.begin(), command.end());
        QStringList words;
        for (const std::string& word : arguments) {
            words.append(QString::fromStdString(word));
        }
        m_process.setChildProcessModifier([] { setsid(); });
        m_process.start("env",
                        variables + QStringList{QString::fromStdString(builtProgram("smscope"))} + words);
    }

    void waitForOutput() { ASSERT_TRUE(m_process.waitForReadyRead(recordingPatienceMs)); }
    [[nodiscard]] pid_t pid() const { return static_cast<pid_t>(m_process.processId()); }

    int finish(const std::string& input = {}) {
        m_process.write(input.data(), std::ssize(input));
        m_process.closeWriteChannel();
        EXPECT_TRUE(m_process.waitForFinished(recordingPatienceMs));
        output = m_process.readAllStandardOutput().toStdString();
        errors = m_process.readAllStandardError().toStdString();
        return m_process.exitStatus() == QProcess::NormalExit ? m_process.exitCode() : -1;
    }

    std::string output;
    std::string errors;

private:
    QProcess m_process;
};

} // namespace smscope::test
