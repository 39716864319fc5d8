#include "core/formats/open.h"
#include "tests/fuzz/exercise.h"

/// Every importer, told apart by content as in the product. The seeds decide which ones a run reaches.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
    using namespace smscope;
    OpenOptions options;
    if (size % 2 == 1) {
        options = {.device = "h100", .knobs = {{"block", "256"}}, .time_unit = "us", .clock_mhz = 1000};
    }
    fuzz::allowing_refusal(
        [&] { fuzz::exercise(open_trace_bytes(fuzz::as_text(data, size), "input", options)); });
    return 0;
}
