#pragma once

#include <algorithm>

namespace smscope {

/// As std::partition_point, but logarithmic in the distance from `first` to the answer.
template <typename Iterator, typename Predicate>
Iterator gallop(Iterator first, Iterator last, Predicate is_before) {
    std::ptrdiff_t stride = 1;
    while (stride <= last - first && is_before(first[stride - 1])) {
        first += stride;
        stride *= 2;
    }
    return std::partition_point(first, first + std::min(stride - 1, last - first), is_before);
}

} // namespace smscope
