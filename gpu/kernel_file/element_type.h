#pragma once

#include <string>
#include <string_view>

namespace smscope {

/// How one of kernel_arg_types() lies in memory.
struct ElementType {
    std::string_view name;
    std::string_view npy; ///< NumPy's code without the byte order: "f4". Empty where NumPy has none.
    size_t bytes = 0;
    double least = 0;
    double most = 0;
    /// How far a result may be from the reference's, relative to its size; 0 for whole numbers.
    double tolerance = 0;
    void (*write)(double value, char* target) = nullptr;
    double (*read)(const char* source) = nullptr;

    [[nodiscard]] bool is_whole() const { return tolerance == 0; }
    /// A floating-point type rounds, and so holds any value.
    [[nodiscard]] bool holds(double value) const;
};

const ElementType& element_type(std::string_view name);
/// Null for a code that no type has.
const ElementType* element_type_of_npy(std::string_view code);

/// "random", "iota" or a number, in each of `count` elements. Random values depend only on `seed` and
/// their position: from -1 to 1, or whole from 0 to 99.
std::string filled_elements(const ElementType& type, size_t count, std::string_view fill, double value,
                            unsigned seed);

/// Where `actual` differs from `expected` by more than the type allows, as a phrase; empty if nowhere.
std::string describe_mismatch(const ElementType& type, std::string_view actual, std::string_view expected);

} // namespace smscope
