#pragma once

namespace smscope::inject {

/// Adds each graph that the program instantiates to the GraphList, with twins in it from the start.
void watch_instantiation();

} // namespace smscope::inject
