// Stands in for a CUDA program under `record`, on machines with no GPU: one launch of three blocks.

#include "tests/support/fake_process.h"

#include <cstdlib>

int main() {
    const char* folder = std::getenv(smscope::spool::folder_variable);
    if (folder == nullptr) {
        return 1;
    }
    smscope::test::FakeProcess process(folder);
    process.use_gpu(0, 'a');
    process.run(process.issue("_Z5saxpyPf", 3, 1'000),
                {{3'200, 9'600, 0}, {3'200, 12'800, 1}, {9'920, 16'000, 0}});
}
