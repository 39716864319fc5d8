#include "gpu/cuda/probe/probe_code.h"

#include <fmt/format.h>

namespace smscope {
namespace {

/// Opens a scope with %first set in the block's first thread, and %record at the block's record. Done again
/// at each exit, so that nothing need stay in a register.
std::string open_probe_scope(const ProbeStyle& style, bool in_kernel) {
    std::string code = R"({
.reg .pred %first, %follower;
.reg .b32 %a, %b, %c;
.reg .b64 %record, %wide, %now;
mov.u32 %a, %tid.x;
)";
    for (int axis = 1; axis < style.block_rank; ++axis) {
        code += fmt::format("mov.u32 %b, %tid.{};\nor.b32 %a, %a, %b;\n", "xyz"[axis]);
    }
    code += fmt::format("setp.eq.u32 %first, %a, 0;\nmov.u32 %a, %ctaid.{};\n", "xyz"[style.grid_rank - 1]);
    for (int axis = style.grid_rank - 2; axis >= 0; --axis) {
        code += fmt::format("mov.u32 %b, %nctaid.{0};\nmov.u32 %c, %ctaid.{0};\nmad.lo.u32 %a, %a, %b, %c;\n",
                            "xyz"[axis]);
    }
    return code + fmt::format("ld.{}.u64 %record, [{}];\nmad.wide.u32 %record, %a, 32, %record;\n",
                              in_kernel ? "param" : "global", in_kernel ? records_parameter : records_global);
}

constexpr std::string_view store_start = R"(mov.u32 %a, %smid;
cvt.u64.u32 %wide, %a;
shl.b64 %now, %smscope_start_timer, 12;
or.b64 %wide, %wide, %now;
@%first st.global.v2.u64 [%record], {%smscope_start_clock, %wide};
)";

} // namespace

std::string entry_probe(const ProbeStyle& style) {
    // Nothing is moved across a clock reading, so these come first, where they hold nothing up.
    return R"(
.reg .b64 %smscope_start_clock, %smscope_start_timer;
mov.u64 %smscope_start_clock, %clock64;
mov.u64 %smscope_start_timer, %globaltimer;
)" + (style.holds_start ? "" : fmt::format("{}{}}}\n", open_probe_scope(style, true), store_start));
}

std::string exit_probe(const ProbeStyle& style, bool in_kernel) {
    // Of the lanes that leave together, the lowest raises the block's end. That includes the first thread.
    return fmt::format(R"({}activemask.b32 %a;
mov.u32 %b, %lanemask_lt;
and.b32 %a, %a, %b;
setp.ne.u32 %follower, %a, 0;
@%follower exit;
mov.u64 %now, %clock64;
red.global.max.u64 [%record+16], %now;
@!%first exit;
{}mov.u32 %a, %clock;
mov.u32 %b, %globaltimer_lo;
st.global.v2.u32 [%record+24], {{%a, %b}};
exit;
}}
)",
                       open_probe_scope(style, in_kernel), style.holds_start ? store_start : "");
}

} // namespace smscope
