#include "core/base/units.h"
#include "core/device/catalogue.h"
#include "core/device/device_json.h"
#include "core/protocol/frame.h"
#include "core/run/simulate/plan.h"
#include "core/scenario/custom_knobs.h"
#include "core/scenario/kernel_arg.h"
#include "core/scenario/scenario_file.h"
#include "tests/fuzz/input.h"

/// The parsers of everything that is not a trace. Each gets every input, and most refuse it at once.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
    using namespace smscope;
    using fuzz::allowing_refusal;
    static const Device device = find_device("h100");
    const std::string text = fuzz::as_text(data, size);
    allowing_refusal([&] { plan_scenario(parse_scenario(text, "input"), device, Source::simulated, 1000); });
    allowing_refusal([&] { device_from_json(parse_json(text, "input"), "input", UnknownKeys::reject); });
    allowing_refusal([&] { to_spec(parse_kernel_arg(text)); });
    allowing_refusal([&] { parse_knob_values(text); });
    allowing_refusal([&] { parse_dim3(text); });
    allowing_refusal([&] { parse_bytes(text); });
    allowing_refusal([&] { parse_time_ns(text); });
    allowing_refusal([&] {
        FrameReader frames;
        frames.feed(text);
        while (const auto frame = frames.next()) {
            decode_error(frame->payload);
        }
    });
    return 0;
}
