#pragma once

#include "core/formats/blocks/details.h"
#include "core/formats/input/json_reader.h"
#include "core/trace/ticks.h"

namespace smscope {

/// One object of a Chrome trace, as views of the reader's text. Keys are given as plain_name()s.
class ChromeEvent {
public:
    explicit ChromeEvent(JsonReader& reader) : reader_(&reader) {}

    /// Replaces this event with the next, reusing its memory.
    void read(JsonValue& object);
    /// Takes an object's members as the arguments, for a description that is not an event.
    void read_as_arguments(JsonValue& object);

    std::string_view phase, category, name, pid, tid, ts, dur;
    /// For a slice given as a "B" and an "E" event: the latter's time.
    std::string_view end_ts;

    [[nodiscard]] bool is_instant() const { return phase == "i" || phase == "I"; }

    /// The first of the keys that the event has a value for; empty if none.
    [[nodiscard]] std::string_view text(std::initializer_list<std::string_view> keys) const;
    [[nodiscard]] std::optional<std::int64_t> number(std::initializer_list<std::string_view> keys,
                                                     std::int64_t least, std::int64_t most) const;
    [[nodiscard]] int count(std::initializer_list<std::string_view> keys, int most) const {
        return static_cast<int>(number(keys, 0, most).value_or(0));
    }
    /// Empty also for a shape with a zero in it, which stands for unknown.
    [[nodiscard]] std::optional<Dim3> shape(std::string_view key) const;
    [[nodiscard]] Details details() const;
    void take_arguments_of(const ChromeEvent& other);

    /// In nanoseconds, from times that count 10^power ns. The format says microseconds.
    [[nodiscard]] TimeRange time(int power = 3) const;
    [[nodiscard]] size_t line() const { return reader_->line_of(place_); }
    [[noreturn]] void fail_here(std::string_view message) const { reader_->fail_at_place(place_, message); }

private:
    JsonReader* reader_;
    const char* place_ = nullptr;
    std::vector<std::pair<std::string_view, std::string_view>> arguments_;
};

} // namespace smscope
