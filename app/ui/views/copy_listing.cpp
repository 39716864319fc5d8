#include "app/ui/views/copy_listing.h"

#include "core/analysis/copies.h"
#include "core/analysis/gpu_use.h"
#include "core/base/text.h"
#include "core/text/copy_text.h"

#include <algorithm>

namespace smscope {
namespace {

bool copyHasWords(const Span& copy, const std::vector<std::string>& words) {
    if (words.empty()) {
        return true;
    }
    const CopyRoute route = route_of(copy);
    const std::string text =
        to_lower(fmt::format("{:.200} {} {} stream:{}", copy.name.str(), to_string(route.direction),
                             memory_text(route), copy.track));
    return std::ranges::all_of(words,
                               [&](const std::string& word) { return text.find(word) != std::string::npos; });
}

/// A column has numbers or words, and the other half of the key stays empty.
using CopySortKey = std::pair<double, std::string_view>;

CopySortKey copySortKey(const Span& copy, CopyColumn column, TimeUnit unit) {
    const auto number = [](auto value) { return CopySortKey(static_cast<double>(value), {}); };
    switch (column) {
    case CopyColumn::name:
        return {0, copy.name};
    case CopyColumn::start:
        return number(copy.time.start);
    case CopyColumn::duration:
        return number(copy.time.length());
    case CopyColumn::size:
        return number(copy.bytes);
    case CopyColumn::bandwidth:
        return number(bandwidth_of(copy.bytes, copy.time.length(), unit).value_or(0));
    case CopyColumn::direction:
        return {0, to_string(route_of(copy).direction)};
    case CopyColumn::memory:
        return {static_cast<int>(route_of(copy).from), to_string(route_of(copy).to)};
    case CopyColumn::stream:
        break;
    }
    return number(copy.track);
}

} // namespace

CopyListing listCopies(std::shared_ptr<const Trace> trace, const CopyQuery& query, const Progress& progress) {
    CopyListing listing;
    std::vector<std::pair<CopySortKey, size_t>> order;
    for (const size_t index : copies_in(*trace, query.scope)) {
        progress.check();
        if (const Span& copy = trace->spans[index]; copyHasWords(copy, query.words)) {
            order.emplace_back(copySortKey(copy, query.sortColumn, trace->unit), index);
            listing.bytes = add_ticks(listing.bytes, std::max<std::int64_t>(0, copy.bytes));
            listing.time = add_ticks(listing.time, copy.time.length());
        }
    }
    std::ranges::stable_sort(order, [&](const auto& a, const auto& b) {
        return query.ascending ? a.first < b.first : b.first < a.first;
    });
    for (const auto& [key, index] : order) {
        listing.rows.push_back(index);
    }
    listing.trace = std::move(trace);
    return listing;
}

} // namespace smscope
