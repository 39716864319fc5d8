#pragma once

#include "gpu/launch/job.h"

namespace smscope {

/// The kernel "spin" with this many barriers, needing at least `regs` registers: capped at that count, it
/// has exactly as many.
std::string spin_ptx(int regs, int barriers);

std::unique_ptr<Job> make_spin_job(Gpu& gpu, const Launch& resolved);

} // namespace smscope
