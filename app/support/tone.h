#pragma once

namespace smscope {

/// How a piece of text is meant, which decides its colour, size and weight.
enum class Tone { plain, muted, footnote, heading, strong, warning, error, good };

} // namespace smscope
