#include "core/formats/profilers/profile.h"

#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/formats/facts.h"
#include "core/trace/kernel_name.h"

#include <algorithm>
#include <numeric>

namespace smscope {
namespace {

/// Finds the ranges that were open on a thread at a time.
class RangeNest {
public:
    explicit RangeNest(std::deque<Profile::Range>& ranges) : ranges_(ranges), parents_(ranges.size(), none) {
        std::ranges::stable_sort(ranges, {}, [](const Profile::Range& range) {
            return std::tuple(range.process, range.thread, range.time.start, -range.time.end);
        });
        for (size_t i = 1; i < ranges.size(); ++i) {
            parents_[i] = open_from(i - 1, ranges[i].process, ranges[i].thread, ranges[i].time.start);
        }
    }

    /// Innermost first.
    [[nodiscard]] std::vector<const Profile::Range*> around(std::int64_t process, std::int64_t thread,
                                                            Ticks time) const {
        const auto after =
            std::ranges::upper_bound(ranges_, std::tuple(process, thread, time), {}, [](const auto& range) {
                return std::tuple(range.process, range.thread, range.time.start);
            });
        std::vector<const Profile::Range*> found;
        size_t at = after == ranges_.begin() ? none : static_cast<size_t>(after - ranges_.begin()) - 1;
        constexpr size_t deepest = 16;
        while (found.size() < deepest && (at = open_from(at, process, thread, time)) != none) {
            found.push_back(&ranges_[at]);
            at = parents_[at];
        }
        return found;
    }

private:
    static constexpr size_t none = SIZE_MAX;

    /// The first of range `at` and those around it that is still open.
    [[nodiscard]] size_t open_from(size_t at, std::int64_t process, std::int64_t thread, Ticks time) const {
        constexpr int most_steps = 1000;
        for (int step = 0; at != none && step < most_steps; ++step, at = parents_[at]) {
            if (ranges_[at].process != process || ranges_[at].thread != thread) {
                break;
            }
            if (ranges_[at].time.end > time) {
                return at;
            }
        }
        return none;
    }

    const std::deque<Profile::Range>& ranges_;
    std::vector<size_t> parents_;
};

class ProfileImporter {
public:
    explicit ProfileImporter(Profile& profile)
        : profile_(profile), operators_(profile.operators), ranges_(profile.ranges),
          stream_ranges_(profile.stream_ranges) {
        std::ranges::stable_sort(profile.calls, {}, call_key);
        for (const Profile::Range& range : profile.operators) {
            if (range.external != Profile::no_id) {
                operator_by_id_.emplace(range.external, &range);
            }
        }
    }

    Trace build(const Progress& progress) {
        number_devices_and_processes();
        const std::vector<size_t> order = issue_order();
        trace_.launches.reserve(order.size());
        for (const size_t index : order) {
            if (trace_.launches.size() % 16384 == 0) {
                progress.step(double(trace_.launches.size()) / double(order.size()), "Matching kernels");
            }
            trace_.launches.push_back(launch_of(profile_.kernels[index]));
        }
        add_spans();
        add_notes();
        return std::move(trace_);
    }

private:
    static std::pair<std::int64_t, std::int64_t> call_key(const Profile::Call& call) {
        return {call.process, call.correlation};
    }

    [[nodiscard]] const Profile::Call* call_of(const Profile::Kernel& kernel) const {
        const std::pair key(kernel.process, kernel.correlation);
        const auto found = std::ranges::lower_bound(profile_.calls, key, {}, call_key);
        return found != profile_.calls.end() && call_key(*found) == key ? &*found : nullptr;
    }

    /// Files list every GPU of the machine; only those that ran a kernel are kept.
    void number_devices_and_processes() {
        for (const Profile::Kernel& kernel : profile_.kernels) {
            devices_.emplace(kernel.device, 0);
            processes_.emplace(kernel.process, 0);
        }
        for (auto& [id, index] : devices_) {
            index = static_cast<int>(trace_.devices.size());
            trace_.devices.push_back(profile_.devices.try_emplace(id, unknown_device()).first->second);
            trace_.devices.back().gpu_index = static_cast<int>(id);
        }
        for (auto& [id, index] : processes_) {
            index = static_cast<int>(trace_.processes.size());
            trace_.processes.push_back(profile_.process_name.empty() ? fmt::format("process {}", id)
                                                                     : profile_.process_name);
        }
    }

    /// By their calls; by their starts if the file lacks any call.
    [[nodiscard]] std::vector<size_t> issue_order() const {
        std::vector<Ticks> called;
        for (const Profile::Kernel& kernel : profile_.kernels) {
            const Profile::Call* call = call_of(kernel);
            if (call == nullptr) {
                called.assign(profile_.kernels.size(), 0);
                break;
            }
            called.push_back(call->time.start);
        }
        std::vector<size_t> order(called.size());
        std::iota(order.begin(), order.end(), size_t{0});
        std::ranges::stable_sort(
            order, {}, [&](size_t i) { return std::pair(called[i], profile_.kernels[i].time.start); });
        return order;
    }

    LaunchTrace launch_of(const Profile::Kernel& kernel) {
        auto [names, is_new] = names_.try_emplace(kernel.name);
        if (is_new) {
            names->second.full = demangled_name(profile_.texts[kernel.name]);
            names->second.brief = short_kernel_name(names->second.full);
        }
        LaunchTrace launch;
        launch.name = names->second.brief.empty() ? "kernel" : names->second.brief;
        if (names->second.full != names->second.brief) {
            launch.tags.full_name = names->second.full;
        }
        launch.device = devices_[kernel.device];
        launch.process = processes_[kernel.process];
        launch.stream = kernel.stream;
        launch.priority = kernel.priority;
        launch.time = kernel.time;
        launch.grid = kernel.grid;
        launch.cluster = kernel.cluster;
        launch.detail = BlockDetail::unrecorded;
        if (kernel.threads) {
            BlockShape& shape = launch.shape.emplace();
            shape.threads = *kernel.threads;
            shape.regs = kernel.regs;
            shape.smem_bytes = kernel.smem_bytes;
            shape.smem_config = kernel.smem_config;
            shape.carveout = kernel.carveout;
        }
        const Profile::Call* call = call_of(kernel);
        if (call != nullptr) {
            // The GPU hears of a launch near the call's end: a first call spends its time loading code.
            launch.issued = std::min(call->time.end, kernel.time.start);
        }
        tag(launch, kernel, call);
        return launch;
    }

    void tag(LaunchTrace& launch, const Profile::Kernel& kernel, const Profile::Call* call) {
        std::vector<const Profile::Range*> operators;
        std::vector<const Profile::Range*> ranges;
        if (call != nullptr) {
            operators = operators_.around(call->process, call->thread, call->time.start);
            ranges = ranges_.around(call->process, call->thread, call->time.start);
        } else if (const auto found = operator_by_id_.find(kernel.external); found != operator_by_id_.end()) {
            operators = {found->second};
            ranges = ranges_.around(found->second->process, found->second->thread, found->second->time.start);
        }
        if (ranges.empty()) {
            ranges = stream_ranges_.around(kernel.device, kernel.stream, kernel.time.start);
        }
        if (!operators.empty()) {
            launch.tags.op = profile_.texts[operators.front()->name];
            if (operators.front()->input_shapes != 0) {
                launch.tags.input_shapes = profile_.texts[operators.front()->input_shapes];
            }
        }
        if (!ranges.empty()) {
            launch.tags.range = profile_.texts[ranges.front()->name];
        }
        std::string outer;
        for (size_t i = ranges.size(); i-- > 1;) {
            outer += profile_.texts[ranges[i]->name] + (i > 1 ? " > " : "");
        }
        launch.tags.outer_ranges = outer;
    }

    void add_spans() {
        for (const Profile::Range& range : profile_.ranges) {
            profile_.spans.push_back({Span::Kind::range, profile_.texts[range.name], range.time, std::nullopt,
                                      static_cast<int>(range.process), range.thread, 0});
        }
        const size_t left_out = std::erase_if(profile_.spans, [&](const Span& span) {
            return !processes_.contains(span.process) || (span.device && !devices_.contains(*span.device));
        });
        for (Span& span : profile_.spans) {
            span.process = processes_[span.process];
            if (span.device) {
                span.device = devices_[*span.device];
            }
        }
        trace_.spans = std::move(profile_.spans);
        std::ranges::stable_sort(trace_.spans, {}, [](const Span& span) { return span.time.start; });
        if (left_out > 0) {
            profile_.notes.push_back({NoteCode::spans_left_out, {static_cast<std::int64_t>(left_out)}});
        }
    }

    void add_notes() {
        const auto shapeless =
            std::ranges::count_if(trace_.launches, [](const auto& one) { return !one.grid || !one.shape; });
        if (shapeless < std::ssize(trace_.launches)) {
            trace_.notes.push_back({NoteCode::blocks_estimated});
        }
        if (shapeless > 0) {
            trace_.notes.push_back({NoteCode::kernels_without_shape, {shapeless}});
        }
        trace_.notes.insert(trace_.notes.end(), profile_.notes.begin(), profile_.notes.end());
    }

    struct Names {
        std::string full;
        std::string brief;
    };

    Profile& profile_;
    RangeNest operators_;
    RangeNest ranges_;
    RangeNest stream_ranges_;
    std::unordered_map<std::int64_t, const Profile::Range*> operator_by_id_;
    std::unordered_map<std::uint32_t, Names> names_;
    std::map<std::int64_t, int> devices_;
    std::map<std::int64_t, int> processes_;
    Trace trace_;
};

} // namespace

std::uint32_t TextIds::id_of(std::string_view text) {
    if (const auto found = ids_.find(text); found != ids_.end()) {
        return found->second;
    }
    const auto id = static_cast<std::uint32_t>(texts_.size());
    ids_.emplace(texts_.emplace_back(text), id);
    return id;
}

void Profile::add_call(std::string_view name, const Call& call) {
    constexpr Ticks long_call_ns = 200'000;
    if (call.correlation != no_id) {
        calls.push_back(call);
    }
    if (name.find("Synchronize") != std::string_view::npos || call.time.length() > long_call_ns) {
        spans.push_back({Span::Kind::host_wait, std::string(name.substr(0, name.find("_v"))), call.time,
                         std::nullopt, static_cast<int>(call.process), call.thread, 0});
    }
}

Imported import_profile(Profile profile, const std::string& origin, const Progress& progress) {
    if (profile.kernels.empty()) {
        fail(ErrorKind::bad_input,
             "{} has no GPU kernels, and no events with SM and block arguments. Record with CUDA tracing on: "
             "ProfilerActivity.CUDA in PyTorch, or -t cuda in Nsight Systems.",
             origin);
    }
    Imported file;
    file.format = Imported::Format::profile;
    file.origin = origin;
    file.trace = ProfileImporter(profile).build(progress);
    file.run = profile.run;
    file.part = fmt::format("{} {}", file.trace.processes.front(), time_of(file.trace).start);
    return file;
}

} // namespace smscope
