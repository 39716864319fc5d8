#pragma once

#include <string>

// The library links to none of NVIDIA's: it must load into any program, and bring nothing with it.

#define SMSCOPE_TEXT_OF(name) #name
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name, not an expression
/// Declares a member that is NVIDIA's function of that name, after cuda.h has added any "_v2".
#define SMSCOPE_IMPORT(name)                                                                                 \
    decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(SMSCOPE_TEXT_OF(name)))
/// The same for a function that older versions lack. It is then null.
#define SMSCOPE_IMPORT_IF_PRESENT(name)                                                                      \
    decltype(&::name) name = if_present<decltype(::name)>(SMSCOPE_TEXT_OF(name))
// NOLINTEND(bugprone-macro-parentheses)

namespace smscope::inject {

class Imports {
public:
    /// Prefers a copy that the program has already loaded, under one of `names`. Throws if there is none.
    explicit Imports(const std::string& path, std::initializer_list<const char*> names = {});

protected:
    [[nodiscard]] void* find(const char* name) const;

    template <typename Function>
    [[nodiscard]] Function* if_present(const char* name) const {
        return reinterpret_cast<Function*>(look_up(name));
    }

private:
    [[nodiscard]] void* look_up(const char* name) const;

    std::string path_;
    void* handle_ = nullptr;
};

} // namespace smscope::inject
