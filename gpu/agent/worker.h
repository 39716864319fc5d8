#pragma once

namespace smscope {

inline constexpr const char* worker_flag = "--worker";

/// Answers the supervisor's requests on stdin, which is a socket, keeping the GPU's context warm between
/// them.
int work();

} // namespace smscope
