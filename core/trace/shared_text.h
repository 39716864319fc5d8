#pragma once

#include <fmt/format.h>

#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <unordered_map>

namespace smscope {

/// A string that cannot change, and whose copies share its letters. A million launches have a few hundred
/// names between them: make each once, or through a TextPool, and copy that.
class SharedText {
public:
    // NOLINTBEGIN(google-explicit-constructor): it stands in for a string
    SharedText() = default;
    SharedText(std::string text)
        : text_(text.empty() ? nullptr : std::make_shared<const std::string>(std::move(text))) {}
    SharedText(std::string_view text) : SharedText(std::string(text)) {}
    SharedText(const char* text) : SharedText(std::string(text)) {}

    operator const std::string&() const { return str(); }
    operator std::string_view() const { return str(); }
    // NOLINTEND(google-explicit-constructor)

    [[nodiscard]] const std::string& str() const {
        static const std::string nothing;
        return text_ ? *text_ : nothing;
    }
    [[nodiscard]] bool empty() const { return text_ == nullptr; }

    bool operator==(const SharedText& other) const { return text_ == other.text_ || str() == other.str(); }
    bool operator==(const std::string& other) const { return str() == other; }
    bool operator==(std::string_view other) const { return str() == other; }
    bool operator==(const char* other) const { return str() == other; }

    friend std::ostream& operator<<(std::ostream& out, const SharedText& text) { return out << text.str(); }

private:
    std::shared_ptr<const std::string> text_;
};

/// Hands out one SharedText for each distinct text.
class TextPool {
public:
    const SharedText& shared(std::string_view text) {
        auto found = texts_.find(text);
        if (found == texts_.end()) {
            const SharedText kept(text);
            found = texts_.emplace(kept.str(), kept).first;
        }
        return found->second;
    }

private:
    std::unordered_map<std::string_view, SharedText> texts_; ///< Each key views its value.
};

} // namespace smscope

template <>
struct fmt::formatter<smscope::SharedText> : formatter<string_view> {
    auto format(const smscope::SharedText& text, format_context& context) const {
        return formatter<string_view>::format(text.str(), context);
    }
};
