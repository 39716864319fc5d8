#pragma once

#include "core/analysis/scope.h"
#include "core/base/progress.h"

namespace smscope {

// Which rows the table of copies has, and in which order. This needs no window, and runs on any thread.

enum class CopyColumn { name, direction, memory, start, duration, size, bandwidth, stream };

struct CopyQuery {
    /// In lower case. A copy is kept if each is in its name, its direction, its memory or "stream:N".
    std::vector<std::string> words;
    Scope scope;
    CopyColumn sortColumn = CopyColumn::start;
    bool ascending = true;
};

struct CopyListing {
    std::shared_ptr<const Trace> trace;
    std::vector<size_t> rows; ///< Into Trace::spans.
    std::int64_t bytes = 0;   ///< Of all rows.
    Ticks time = 0;
};

CopyListing listCopies(std::shared_ptr<const Trace> trace, const CopyQuery& query,
                       const Progress& progress = {});

} // namespace smscope
