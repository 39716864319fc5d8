#include "core/client/occupancy_answer.h"
#include "core/text/occupancy_text.h"
#include "tests/fuzz/input.h"

/// Every reader of a kernel's resources. Whatever they give must be safe to put on the knobs.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
    using namespace smscope;
    fuzz::allowing_refusal([&] {
        const std::vector<CompiledKernel> kernels = parse_compiler_output(fuzz::as_text(data, size), "input");
        Scenario scenario = default_scenario();
        scenario.launches.front().kernel = "1";
        const auto is_chosen = [](std::string_view) { return false; };
        occupancy_text(answer_occupancy(scenario, 0, kernels, is_chosen), Voice::command_line);
        describe(pick_kernel(kernels, "", "sm_89"));
    });
    return 0;
}
