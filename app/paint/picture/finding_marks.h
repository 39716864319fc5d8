#pragma once

namespace smscope {

class Ink;
class Picture;

/// Shades the place of the scene's highlighted finding, and marks where it and the first few others start.
void paintFindings(const Picture& picture, const Ink& ink);

} // namespace smscope
