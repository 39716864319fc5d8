#include "app/cli/command.h"
#include "core/client/install_agent.h"
#include "core/text/agent_text.h"

namespace smscope {

Command addAgentCommand(CLI::App& app) {
    struct Arguments {
        std::string via;
        std::string tarball;
    };
    const auto arguments = std::make_shared<Arguments>();
    CLI::App* parser = app.add_subcommand("agent", "Set up a remote GPU")->require_subcommand(1);
    CLI::App* install = parser->add_subcommand("install", "Put this version's agent on another machine");
    install->add_option("--via", arguments->via, "A command that reaches the GPU's machine: 'ssh host'")
        ->type_name("PREFIX")
        ->required();
    install->add_option("--from", arguments->tarball, "A Linux package to send, in place of the agent here")
        ->type_name("TARBALL");
    for (CLI::App* described : {parser, install}) {
        described->footer("Example:\n  smscope agent install --via 'ssh host'");
    }
    return {parser, [arguments] {
                fmt::print("{}\n", installation_text(install_agent(arguments->via, arguments->tarball,
                                                                   terminalProgress())));
                return 0;
            }};
}

} // namespace smscope
