// The agent travels as a .tar.gz on the input of a remote shell. The shell's script says when it is ready for
// the archive, unpacks it beside its place, tries it, and only then moves it in and says where it is.

#include "core/client/install_agent.h"

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/client/agent_places.h"
#include "core/client/remote_shell.h"

namespace smscope {
namespace {

constexpr std::string_view ready_mark = "smscope-ready";
constexpr std::string_view installed_mark = "smscope-installed ";

/// Returns the process's output. `meanwhile` gets what has come so far, and may throw.
std::string output_until_end(Process& process, const std::function<void(std::string_view)>& meanwhile) {
    std::string output;
    try {
        while (!process.is_finished()) {
            process.wait(std::chrono::milliseconds(50));
            output += process.take_output();
            meanwhile(output);
        }
    } catch (const Error&) {
        process.ask_to_stop();
        throw;
    }
    return output;
}

std::string run_packing_step(const CommandLine& command, const Progress& progress) {
    Process process(command);
    std::string output =
        output_until_end(process, [&](std::string_view) { progress.step(-1, "Packing the agent"); });
    if (!process.ending().succeeded()) {
        fail(ErrorKind::io, "Cannot pack the agent: {} {}. {}", command.front(),
             process.ending().description(), trim(process.take_errors()));
    }
    return output;
}

/// A .tar.gz with one top folder, like the package.
std::string pack_local_agent(const Progress& progress) {
    if (!std::filesystem::exists(local_agent_path())) {
        fail(ErrorKind::usage, Remedy{Remedy::Action::send_package},
             "This smscope, version {}, has no agent of its own.", version());
    }
    // The agent lists each file's place in a copy, a tab, and its path here. tar follows our links to them.
    const TemporaryFolder links;
    const std::string files = run_packing_step({local_agent_path(), "--files"}, progress);
    for (const std::string_view line : split(trim(files), '\n')) {
        const size_t tab = line.find('\t');
        const auto place = links.path() / "agent" / line.substr(0, tab);
        std::filesystem::create_directories(place.parent_path());
        std::filesystem::create_symlink(line.substr(tab + 1), place);
    }
    return run_packing_step({"tar", "-czhf", "-", "-C", links.path().string(), "agent"}, progress);
}

std::string install_script() {
    const std::vector<std::string> steps{
        "set -e",
        "place=" + installed_agent_folder(version()),
        R"(new="$place.$$")",
        R"(trap 'rm -rf "$new"' EXIT)",
        "trap exit HUP TERM PIPE",
        R"(mkdir -p "$new")",
        fmt::format("echo {}", ready_mark),
        R"(tar -xzof - -C "$new" --strip-components=1)",
        R"sh(found=$("$new/bin/smscope-agent" --version))sh",
        fmt::format(
            R"([ "$found" = "smscope-agent {0}" ] || {{ echo "That is $found, not {0}." >&2; exit 1; }})",
            version()),
        R"(rm -rf "$place")",
        R"(mv "$new" "$place")",
        fmt::format(R"(echo "{}$place")", installed_mark),
        "exit",
    };
    return "{ " + join(steps, "; ") + "; }";
}

} // namespace

std::string install_agent(const std::string& via, const std::string& tarball, const Progress& progress) {
    const std::string archive = tarball.empty() ? pack_local_agent(progress) : read_file(tarball);
    const auto shell = start_remote_shell(via, install_script());
    bool sending = false;
    const std::string output = output_until_end(*shell, [&](std::string_view so_far) {
        if (!sending && so_far.find(ready_mark) != std::string_view::npos) {
            shell->write(archive);
            shell->close_input();
            sending = true;
        }
        // Until then nothing is reported, since it would be drawn over a password prompt.
        progress.check();
        if (sending) {
            const auto unsent = static_cast<double>(shell->unwritten_bytes());
            progress.step(1 - unsent / static_cast<double>(archive.size() + 1), "Sending the agent");
        }
    });

    const size_t mark = output.find(installed_mark);
    if (mark == std::string::npos) {
        // Our own agent fails there if that machine has another processor, or an older C library.
        const bool own_agent_failed = sending && tarball.empty();
        fail(ErrorKind::link, own_agent_failed ? Remedy{Remedy::Action::send_package} : Remedy{},
             "The agent was not installed: '{}' {}. It said:\n{}", via, shell->ending().description(),
             trim(shell->take_errors()));
    }
    const std::string_view rest = std::string_view(output).substr(mark + installed_mark.size());
    return std::string(trim(rest.substr(0, rest.find('\n'))));
}

} // namespace smscope
