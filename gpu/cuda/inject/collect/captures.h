#pragma once

#include <mutex>

// Follows the program's stream captures, which some of the recorder's calls would spoil.
namespace smscope::inject {

void watch_captures();

/// Whether any stream is being captured.
bool is_any_capture_open();

/// No capture begins while the lock is held.
std::unique_lock<std::mutex> hold_captures_back();

} // namespace smscope::inject
