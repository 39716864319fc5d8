#include "app/link/install_agent.h"

#include "app/link/agent_link.h"
#include "app/link/remote_shell.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/version.h"

#include <QProcess>
#include <QTemporaryDir>

namespace smscope {
namespace {

constexpr const char* readyMark = "smscope-ready";
constexpr const char* installedMark = "smscope-installed ";
constexpr int installPollMs = 50;

void waitUntilEnded(QProcess& process, const std::function<void()>& meanwhile) {
    try {
        while (process.state() != QProcess::NotRunning && !process.waitForFinished(installPollMs)) {
            meanwhile();
        }
    } catch (const Error&) {
        process.kill();
        process.waitForFinished();
        throw;
    }
}

std::string outputOf(const std::vector<std::string>& command, const Progress& progress) {
    const auto process = startProcess(command);
    waitUntilEnded(*process, [&] { progress.step(-1, "Packing the agent"); });
    if (process->exitStatus() != QProcess::NormalExit || process->exitCode() != 0) {
        fail(ErrorKind::io, "Cannot pack the agent: {} {}. {}", command.front(), endingOf(*process),
             trim(process->readAllStandardError().toStdString()));
    }
    return process->readAllStandardOutput().toStdString();
}

/// A .tar.gz with one top folder, like the package.
std::string packLocalAgent(const Progress& progress) {
    if (!std::filesystem::exists(localAgentPath())) {
        fail(ErrorKind::usage,
             "This smscope has no agent of its own. Name a Linux package of version {} with --from.",
             version());
    }
    const QTemporaryDir scratch;
    if (!scratch.isValid()) {
        fail(ErrorKind::io, "Cannot pack the agent: {}.", scratch.errorString().toStdString());
    }
    const std::filesystem::path root = scratch.path().toStdString();
    const std::string files = outputOf({localAgentPath(), "--files"}, progress);
    for (const std::string_view line : split(trim(files), '\n')) {
        const size_t tab = line.find('\t');
        const auto place = root / "agent" / line.substr(0, tab);
        std::filesystem::create_directories(place.parent_path());
        std::filesystem::create_symlink(line.substr(tab + 1), place);
    }
    return outputOf({"tar", "-czhf", "-", "-C", root.string(), "agent"}, progress);
}

std::string installScript() {
    return fmt::format(
        R"sh({{ set -e; place="{0}"; new="$place.$$"; trap 'rm -rf "$new"' EXIT; trap exit HUP TERM PIPE; )sh"
        R"sh(mkdir -p "$new"; echo {1}; tar -xzof - -C "$new" --strip-components=1; )sh"
        R"sh(found=$("$new/bin/smscope-agent" --version); [ "$found" = "smscope-agent {2}" ] || )sh"
        R"sh({{ echo "That is $found, not {2}." >&2; exit 1; }}; )sh"
        R"sh(rm -rf "$place"; mv "$new" "$place"; echo "{3}$place"; exit; }})sh"
        "\n",
        installedAgentFolder(), readyMark, version(), installedMark);
}

} // namespace

std::string installAgent(const std::string& via, const std::string& tarball, const Progress& progress) {
    const std::string archive = tarball.empty() ? packLocalAgent(progress) : read_file(tarball);
    const auto shell = startRemoteShell(via, installScript());
    std::string output;
    bool sent = false;
    waitUntilEnded(*shell, [&] {
        output += shell->readAllStandardOutput().toStdString();
        if (!sent && output.find(readyMark) != std::string::npos) {
            shell->write(archive.data(), static_cast<qint64>(archive.size()));
            shell->closeWriteChannel();
            sent = true;
        }
        // Nothing is drawn over a password prompt.
        (sent ? progress : progress.quiet())
            .step(1 - double(shell->bytesToWrite()) / double(archive.size() + 1), "Sending the agent");
    });
    output += shell->readAllStandardOutput().toStdString();
    const size_t mark = output.find(installedMark);
    if (mark == std::string::npos) {
        fail(ErrorKind::link, "The agent was not installed: '{}' {}. It said: {}{}", via, endingOf(*shell),
             trim(shell->readAllStandardError().toStdString()),
             sent && tarball.empty()
                 ? "\nIf that machine differs from this one, run `./run package` on it or on "
                   "one like it, and name the package with --from."
                 : "");
    }
    const std::string_view rest =
        std::string_view(output).substr(mark + std::string_view(installedMark).size());
    return fmt::format("Installed smscope-agent {} in {}.", version(), trim(rest.substr(0, rest.find('\n'))));
}

} // namespace smscope
