#pragma once

namespace smscope {

/// Joins one lambda for each alternative of a variant into a visitor for std::visit.
template <typename... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace smscope
