#include "core/formats/profile/profile.h"

#include "core/base/note_codes.h"
#include "core/base/units.h"
#include "core/formats/profile/range_nest.h"
#include "core/trace/kernel_name.h"

#include <algorithm>
#include <numeric>

namespace smscope {
namespace {

/// Makes launches of a profile's kernels. A kernel's correlation id leads to the call that launched it; the
/// ranges that were open on that call's thread give its operator and its named ranges.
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
    struct Names {
        SharedText brief;
        SharedText full; ///< Empty if it is the same.
    };

    const Names& names_of(const Profile::Kernel& kernel) {
        const auto [known, is_new] = names_.try_emplace(kernel.name);
        if (is_new) {
            const std::string full = demangled_name(profile_.texts[kernel.name]);
            const std::string brief = short_kernel_name(full);
            known->second = {brief.empty() ? "kernel" : brief, full == brief ? "" : full};
        }
        return known->second;
    }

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
        const Names& names = names_of(kernel);
        LaunchTrace launch;
        launch.name = names.brief;
        launch.tags.full_name = names.full;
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

    /// Without a call, a kernel may still name its operator, or lie in a range of its stream.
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
            launch.tags.input_shapes = profile_.texts[operators.front()->input_shapes];
        }
        if (!ranges.empty()) {
            launch.tags.range = profile_.texts[ranges.front()->name];
        }
        std::string outer;
        for (size_t i = ranges.size(); i-- > 1;) {
            outer += profile_.texts[ranges[i]->name].str() + (i > 1 ? " > " : "");
        }
        launch.tags.outer_ranges = profile_.texts.shared(outer);
    }

    void add_spans() {
        for (const Profile::Range& range : profile_.ranges) {
            profile_.spans.push_back({.kind = Span::Kind::range,
                                      .name = profile_.texts[range.name],
                                      .time = range.time,
                                      .process = static_cast<int>(range.process),
                                      .track = range.thread});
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
    ids_.emplace(texts_.emplace_back(text).str(), id);
    return id;
}

void Profile::add_call(std::string_view name, const Call& call) {
    constexpr Ticks long_call_ns = 200'000;
    if (call.correlation != no_id) {
        calls.push_back(call);
    }
    if (name.find("Synchronize") != std::string_view::npos || call.time.length() > long_call_ns) {
        // Without the version, as in "cudaStreamSynchronize_v3020".
        spans.push_back({.kind = Span::Kind::host_wait,
                         .name = texts.shared(name.substr(0, name.find("_v"))),
                         .time = call.time,
                         .process = static_cast<int>(call.process),
                         .track = call.thread});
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
    file.kind = Imported::Kind::profile;
    file.origin = origin;
    file.trace = ProfileImporter(profile).build(progress);
    file.run = profile.run;
    file.part = fmt::format("{} {}", file.trace.processes.front(), time_of(file.trace).start);
    return file;
}

} // namespace smscope
