#pragma once

#include <algorithm>
#include <string_view>

namespace smscope {

/// PyTorch's emit_nvtx() writes "aten::mm, seq = 5, op_id = 9, sizes = [[4, 8], [8, 2]], input_op_ids = ...".
struct NvtxText {
    explicit NvtxText(std::string_view text) {
        const size_t details =
            std::min({text.find(", seq = "), text.find(", op_id = "), text.find(", sizes = ")});
        name = text.substr(0, details);
        if (constexpr std::string_view key = ", sizes = "; text.find(key) != std::string_view::npos) {
            sizes = text.substr(text.find(key) + key.size());
            sizes = sizes.substr(0, sizes.find(", input_op_ids"));
        }
        // record_function() ranges get the same details, but not an operator's kind of name.
        const bool has_namespace =
            name.find("::") != std::string_view::npos && name[0] >= 'a' && name[0] <= 'z';
        is_operator = details != std::string_view::npos &&
                      (has_namespace || name.find("Backward") != std::string_view::npos);
    }

    std::string_view name;
    std::string_view sizes;
    bool is_operator = false;
};

} // namespace smscope
