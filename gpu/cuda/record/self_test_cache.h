#pragma once

#include "core/trace/trace.h"

// The user's cache of self-tests that have passed. `subject` says what was tested. Trouble with the cache is
// no error: the test is simply run again.
namespace smscope {

std::optional<RecorderCost> remembered_cost(const std::string& subject);
void remember_cost(const std::string& subject, const RecorderCost& cost);

} // namespace smscope
