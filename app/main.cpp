#include "app/cli/cli.h"

int main(int argc, char** argv) {
    return smscope::runCommandLine(argc, argv);
}
