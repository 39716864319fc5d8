#include "core/trace/layout.h"

#include "core/base/math.h"

#include <queue>

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

namespace smscope {
namespace {

/// Seats whose time is cut into `rounds` equal parts, of which the first `blocks` hold a block.
struct FilledSeats {
    Seats seats;
    std::int64_t rounds = 1;
    std::int64_t blocks = 1;

    [[nodiscard]] Ticks start_of(std::int64_t round) const {
        const double part = static_cast<double>(round) / static_cast<double>(rounds);
        const Ticks offset = std::llround(part * static_cast<double>(seats.time.length()));
        return round == rounds ? seats.time.end : std::min(seats.time.start + offset, seats.time.end);
    }
    [[nodiscard]] TimeRange busy_time() const { return {seats.time.start, start_of(blocks)}; }
};

/// Every SM gets one block before any gets a second.
std::vector<Seats> seats_when_alone(const LaunchTrace& launch, const Reach& reach) {
    std::vector<Seats> seats;
    for (std::int64_t left = std::min(launch.grid->count(), reach.slots); left > 0; left -= reach.sms) {
        seats.push_back({.time = {0, launch.time.length()},
                         .count = static_cast<int>(std::min<std::int64_t>(left, reach.sms))});
    }
    return seats;
}

/// How many blocks a seat runs, if one that lasted as long as the launch would run `waves`.
std::int64_t rounds_in(const Seats& seats, std::int64_t waves, Ticks span) {
    if (seats.time.length() >= span) {
        return waves;
    }
    const double part = static_cast<double>(seats.time.length()) / static_cast<double>(span);
    return std::max<std::int64_t>(1, std::llround(part * static_cast<double>(waves)));
}

/// The fewest waves with which the seats run `blocks`, found by bisection.
std::int64_t waves_to_run(std::int64_t blocks, const std::vector<Seats>& seats, Ticks span) {
    const auto suffices = [&](std::int64_t waves) {
        double room = 0;
        for (const Seats& some : seats) {
            room += static_cast<double>(rounds_in(some, waves, span)) * some.count;
        }
        return room >= static_cast<double>(blocks);
    };
    std::int64_t too_few = 0;
    std::int64_t enough = 1;
    while (!suffices(enough)) {
        too_few = enough;
        enough *= 2;
    }
    while (enough - too_few > 1) {
        const std::int64_t middle = too_few + (enough - too_few) / 2;
        if (suffices(middle)) {
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    return enough;
}

std::vector<FilledSeats> filled_seats(const LaunchTrace& launch, const Reach& reach) {
    // A larger grid is no real one, and would be past what a double counts exactly.
    const std::int64_t blocks = std::min(launch.grid->count(), std::int64_t{1} << 48);
    std::vector<Seats> seats =
        launch.shared_seats->empty() ? seats_when_alone(launch, reach) : *launch.shared_seats;
    std::ranges::stable_sort(seats, std::greater(),
                             [](const Seats& some) { return std::pair(some.time.end, some.time.length()); });
    Ticks longest = 0;
    for (const Seats& some : seats) {
        longest = std::max(longest, some.time.length());
    }
    const std::int64_t waves = waves_to_run(blocks, seats, longest);

    std::vector<FilledSeats> filled;
    std::int64_t surplus = -blocks;
    for (const Seats& some : seats) {
        const std::int64_t rounds = rounds_in(some, waves, longest);
        filled.push_back({.seats = some, .rounds = rounds, .blocks = rounds});
        surplus += rounds * some.count;
    }
    // The last wave is partial. The seats that end last are the last to lose a block, so that the layout
    // ends when the launch did.
    for (size_t i = filled.size(); i-- > 0 && surplus > 0;) {
        if (filled[i].rounds == 1 && waves > 1) {
            continue;
        }
        FilledSeats shortened = filled[i];
        shortened.blocks -= 1;
        shortened.seats.count = static_cast<int>(std::min<std::int64_t>(surplus, shortened.seats.count));
        filled[i].seats.count -= shortened.seats.count;
        shortened.seats.first_sm += filled[i].seats.count;
        surplus -= shortened.seats.count;
        filled.push_back(shortened);
    }
    std::erase_if(filled, [](const FilledSeats& some) { return some.seats.count == 0 || some.blocks == 0; });
    return filled;
}

LayoutFigures figures_when_alone(const LaunchTrace& launch, const Reach& reach) {
    const std::int64_t blocks = launch.grid->count();
    const std::int64_t waves = (blocks - 1) / reach.slots + 1;
    const std::int64_t last_wave = blocks - (waves - 1) * reach.slots;
    const double wave_time = static_cast<double>(launch.time.length()) / static_cast<double>(waves);
    const auto sms_for = [&](std::int64_t some) {
        return static_cast<int>(std::min<std::int64_t>(some, reach.sms));
    };
    return {.sms_used = sms_for(blocks),
            .peak_blocks_per_sm =
                static_cast<int>(ceil_div<std::int64_t>(std::min(blocks, reach.slots), reach.sms)),
            .block_time = wave_time * static_cast<double>(blocks),
            .sm_busy_time = wave_time * (static_cast<double>(waves - 1) * reach.sms + sms_for(last_wave))};
}

/// Goes through the moments at which seats are taken and left, counting the blocks on each SM.
LayoutFigures figures_when_shared(const std::vector<FilledSeats>& filled) {
    struct Change {
        Ticks time;
        int step;
        const Seats* seats;
    };
    LayoutFigures figures;
    std::vector<Change> changes;
    int sm_count = 0;
    for (const FilledSeats& some : filled) {
        const TimeRange busy = some.busy_time();
        changes.push_back({busy.start, 1, &some.seats});
        changes.push_back({busy.end, -1, &some.seats});
        figures.block_time += static_cast<double>(busy.length()) * some.seats.count;
        sm_count = std::max(sm_count, some.seats.first_sm + some.seats.count);
    }
    std::ranges::sort(changes, {}, [](const Change& change) { return std::pair(change.time, change.step); });

    struct SmState {
        int blocks = 0;
        bool used = false;
    };
    std::vector<SmState> sms(static_cast<size_t>(sm_count));
    int busy_sms = 0;
    Ticks now = 0;
    figures.peak_blocks_per_sm = 1;
    for (const Change& change : changes) {
        figures.sm_busy_time += static_cast<double>(change.time - now) * busy_sms;
        now = change.time;
        SmState* const first = sms.data() + change.seats->first_sm;
        for (SmState* sm = first; sm != first + change.seats->count; ++sm) {
            busy_sms += (sm->blocks + change.step > 0 ? 1 : 0) - (sm->blocks > 0 ? 1 : 0);
            figures.sms_used += sm->used ? 0 : 1;
            *sm = {.blocks = sm->blocks + change.step, .used = true};
            figures.peak_blocks_per_sm = std::max(figures.peak_blocks_per_sm, sm->blocks);
        }
    }
    return figures;
}

} // namespace

LayoutFigures layout_figures(const LaunchTrace& launch, const Reach& reach) {
    return launch.shared_seats->empty() ? figures_when_alone(launch, reach)
                                        : figures_when_shared(filled_seats(launch, reach));
}

std::vector<Block> layout_blocks(const LaunchTrace& launch, const Reach& reach, const Progress& progress) {
    const std::vector<FilledSeats> filled = filled_seats(launch, reach);
    using NextRound = std::tuple<Ticks, size_t, std::int64_t>; // Its start, its seats and its number.
    std::priority_queue<NextRound, std::vector<NextRound>, std::greater<>> next_rounds;
    for (size_t i = 0; i < filled.size(); ++i) {
        next_rounds.emplace(filled[i].start_of(0), i, 0);
    }
    std::vector<Block> blocks;
    blocks.reserve(static_cast<size_t>(launch.grid->count()));
    for (size_t step = 0; !next_rounds.empty(); ++step) {
        if (step % 1024 == 0) {
            progress.check();
        }
        const auto [start, i, round] = next_rounds.top();
        next_rounds.pop();
        const Seats& seats = filled[i].seats;
        const Ticks end = filled[i].start_of(round + 1);
        for (int sm = seats.first_sm; sm < seats.first_sm + seats.count; ++sm) {
            blocks.push_back({.start = launch.time.start + start,
                              .end = launch.time.start + end,
                              .index = static_cast<std::uint32_t>(blocks.size()),
                              .sm = static_cast<std::uint16_t>(sm)});
        }
        if (round + 1 < filled[i].blocks) {
            next_rounds.emplace(end, i, round + 1);
        }
    }
    return blocks;
}

} // namespace smscope
