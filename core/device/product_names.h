#pragma once

#include <string>
#include <string_view>
#include <vector>

// How the names that drivers print and people type lead to the catalogue's ids.

namespace smscope {

/// "RTX 4090" and "rtx-4090" both give "rtx4090".
std::string letters_and_digits(std::string_view name);

/// The ids that a name could stand for, the most exact first: "NVIDIA A100-PCIE-40GB" gives a100pcie40gb,
/// a100pcie and a100. Only words that leave the SMs as they are get dropped, so a "Ti" or a "Laptop" stays.
std::vector<std::string> product_keys(std::string_view name);

/// Whether `key` is a slip of the hand for `id`, and could not be another GPU's name. Those are often just
/// one letter or digit apart: h20 and h200, l40 and l40s, p4 and t4.
bool is_slip_for(std::string_view key, std::string_view id);

} // namespace smscope
