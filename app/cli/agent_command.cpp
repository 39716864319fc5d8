#include "app/cli/command.h"
#include "app/cli/common_options.h"
#include "app/cli/terminal.h"
#include "core/client/install_agent.h"
#include "core/text/agent_text.h"

namespace smscope {
namespace {

struct AgentArguments {
    std::string via;
    std::string tarball;
};

int runAgentInstall(const AgentArguments& arguments) {
    const std::string folder = install_agent(arguments.via, arguments.tarball, terminalProgress());
    printResult(installation_text(folder) + '\n');
    return 0;
}

} // namespace

Command addAgentCommand(CLI::App& app) {
    const auto arguments = std::make_shared<AgentArguments>();
    CLI::App* parser = app.add_subcommand("agent", "Set up a remote GPU")->require_subcommand(1);
    CLI::App* install = parser->add_subcommand("install", "Put this version's agent on another machine");
    addViaOption(*install, arguments->via)->required();
    install->add_option("--from", arguments->tarball, "A Linux package to send, in place of the agent here")
        ->type_name("TARBALL");
    for (CLI::App* described : {parser, install}) {
        described->footer("Example:\n  smscope agent install --via 'ssh host'");
    }
    return {parser, [arguments] { return runAgentInstall(*arguments); }};
}

} // namespace smscope
