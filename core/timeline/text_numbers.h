#pragma once

#include "core/trace/shared_text.h"

#include <unordered_map>
#include <vector>

namespace smscope {

/// Numbers distinct texts from 0, in order of appearance. A kernel's name can run to 100 KB and recur a
/// million times, so a text that is shared is read only once.
class TextNumbers {
public:
    size_t number_of(const SharedText& text) {
        const std::string* address = &text.str();
        if (const auto known = by_address_.find(address); known != by_address_.end()) {
            return known->second;
        }
        const auto [entry, is_new] = by_content_.try_emplace(text.str(), texts_.size());
        if (is_new) {
            texts_.push_back(text);
            by_address_.emplace(address, entry->second);
        }
        return entry->second;
    }

    /// By number.
    [[nodiscard]] const std::vector<SharedText>& texts() const { return texts_; }

private:
    std::vector<SharedText> texts_; ///< Keeps alive what the keys below point to.
    std::unordered_map<const std::string*, size_t> by_address_;
    std::unordered_map<std::string_view, size_t> by_content_;
};

} // namespace smscope
