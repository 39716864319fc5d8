#include "core/protocol/command_words.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <optional>

namespace smscope {

std::vector<std::string> split_command(std::string_view command) {
    std::vector<std::string> words;
    bool in_word = false;
    std::optional<char> quote;
    for (size_t at = 0; at < command.size(); ++at) {
        const char letter = command[at];
        if (!quote && (letter == ' ' || letter == '\t' || letter == '\n')) {
            in_word = false;
            continue;
        }
        if (!in_word) {
            words.emplace_back();
            in_word = true;
        }
        const std::string_view escapable = !quote ? " \"'\\$" : quote == '"' ? "\"\\$" : "";
        if (letter == '\\' && at + 1 < command.size() &&
            escapable.find(command[at + 1]) != std::string_view::npos) {
            words.back() += command[++at];
        } else if (letter == quote) {
            quote.reset();
        } else if (!quote && (letter == '"' || letter == '\'')) {
            quote = letter;
        } else {
            words.back() += letter;
        }
    }
    if (quote) {
        fail(ErrorKind::usage, "A {} is never closed in: {}", *quote, command);
    }
    return words;
}

std::string quote_command(std::span<const std::string> words) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    std::vector<std::string> quoted;
    for (const std::string& word : words) {
        if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
            quoted.push_back(word);
            continue;
        }
        std::string text = "'";
        for (const char letter : word) {
            text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
        }
        quoted.push_back(text + "'");
    }
    return join(quoted, " ");
}

} // namespace smscope
