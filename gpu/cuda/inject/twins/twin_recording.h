#pragma once

// Records both ends of every block by running each kernel's twin in its place. docs/recording.md tells how,
// and what that assumes of the driver.
namespace smscope::inject {

/// Tells the listener() what the twins need to hear.
void prepare_twin_recording();

} // namespace smscope::inject
