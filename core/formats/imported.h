#pragma once

#include "core/formats/open.h"

namespace smscope {

/// One file as its reader left it: times as the file has them, and no SM count where it gives none.
struct Imported {
    enum class Format { smtrace, blocks, profile, examiner, rocprof };

    Format format = Format::blocks;
    std::string origin;
    Trace trace;
    /// Files can be parts of one run only if this is the same, and not empty.
    std::string run;
    /// Tells a file from the other parts of its run.
    std::string part;
};

/// Fails unless the files are parts of one run.
Imported merge_parts(std::vector<Imported> parts);

/// Fills in what the file lacks from `options`, and says in the trace's notes what is still assumed.
void supply_missing(Imported& file, const OpenOptions& options);

/// Notes the launches whose shape is missing or, where the user `supplied` shapes, partial or at odds with
/// the blocks.
void note_doubtful_shapes(Trace& trace, bool supplied);

} // namespace smscope
