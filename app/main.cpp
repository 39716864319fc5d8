#include "app/cli/cli.h"
#include "app/ui/dialogs/askpass.h"

int main(int argc, char** argv) {
    return smscope::isAskpassCall() ? smscope::askForSsh(argc, argv) : smscope::runCommandLine(argc, argv);
}
