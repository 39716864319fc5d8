#include "gpu/cuda/inject/blocks/block_recorder.h"

#include "gpu/cuda/inject/session.h"
#include "gpu/record/spool/hook_cost.h"
#include "gpu/record/spool/record_view.h"

#include <algorithm>
#include <bit>

namespace smscope::inject {
namespace {

using spool::Hooks;

void hand_over(const Sanitizer_LaunchData& launch, std::uint64_t argument) {
    check(sanitizer().sanitizerSetLaunchCallbackData(launch.hLaunch, launch.function, launch.hStream,
                                                     reinterpret_cast<const void*>(argument)),
          "handing a launch its buffer");
}

bool is_too_large_for_ends(const LaunchRequest& request) {
    return spool::warps_in(request.blocks, request.threads) > spool::most_warps_with_ends;
}

int attribute_of(CUfunction function, CUfunction_attribute attribute) {
    int value = -1;
    driver().cuFuncGetAttribute(&value, attribute, function);
    return value;
}

} // namespace

Collector* BlockRecorder::collector_of(CUcontext context) {
    const auto existing = [&]() -> std::optional<Collector*> {
        const std::lock_guard lock(mutex_);
        const auto found = collectors_.find(context);
        return found != collectors_.end() ? std::optional(found->second) : std::nullopt;
    };
    if (const auto collector = existing()) {
        return *collector;
    }
    const std::lock_guard setting_up(setting_up_);
    if (const auto collector = existing()) {
        return *collector;
    }
    Collector* created = nullptr;
    guarded([&] { created = new Collector(context); });
    const std::lock_guard lock(mutex_);
    return collectors_[context] = created;
}

std::vector<Collector*> BlockRecorder::collectors() {
    const std::lock_guard lock(mutex_);
    std::vector<Collector*> all;
    for (const auto& [context, collector] : collectors_) {
        if (collector != nullptr) {
            all.push_back(collector);
        }
    }
    return all;
}

void BlockRecorder::on_context_destroy(CUcontext context) {
    patcher.forget(context);
    on_stream_destroy();
    std::unique_lock lock(mutex_);
    const auto entry = collectors_.extract(context);
    lock.unlock();
    if (entry && entry.mapped() != nullptr) {
        entry.mapped()->stop();
    }
}

void BlockRecorder::on_graph_destroy(CUgraphExec graph) {
    const std::lock_guard lock(mutex_);
    graphs_.erase(graph);
}

void BlockRecorder::prepare_launch(HostCall& call) {
    // A module is patched anew only while none of its kernels runs. Waiting for them changes the schedule,
    // so that is left until a kernel proves to be launched repeatedly, and is done once for each module.
    call.kernel = kernels.launched_as(call.context, call.request.function);
    if (!call.kernel) {
        if (is_too_large_for_ends(call.request)) {
            call.collector->catch_up();
        }
    } else if (Module* module = call.kernel->module.get(); module != nullptr && module->may_change) {
        constexpr int trials_awaited = 2;
        if (is_too_large_for_ends(call.request)) {
            module->exit_hook_too_costly = true;
        } else if (spool::warps_in(call.request.blocks, call.request.threads) > spool::harmless_warps &&
                   module->running > 0 && call.kernel->trials < trials_awaited) {
            // If the program has waited for its warm-up, that decides in time for the launch that it cares
            // about.
            ++call.kernel->trials;
            call.collector->catch_up();
        }
        if (module->wants_change() && module->running > 0 && !module->waited_for.exchange(true)) {
            call.collector->wait_until_idle(*module);
        }
    }
}

void BlockRecorder::prepare_graph(CUcontext context, CUgraph graph) {
    std::vector<std::shared_ptr<Module>> modules;
    for (std::vector<CUgraph> graphs{graph}; !graphs.empty();) {
        CUgraph next = graphs.back();
        graphs.pop_back();
        size_t count = 0;
        driver().cuGraphGetNodes(next, nullptr, &count);
        std::vector<CUgraphNode> nodes(count);
        if (count == 0 || driver().cuGraphGetNodes(next, nodes.data(), &count) != CUDA_SUCCESS) {
            continue;
        }
        for (CUgraphNode node : nodes) {
            CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
            driver().cuGraphNodeGetType(node, &type);
            CUDA_KERNEL_NODE_PARAMS params{};
            if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
                driver().cuGraphChildGraphNodeGetGraph(node, &graphs.emplace_back());
            } else if (type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
                writer().note(NoteCode::conditional_node);
            } else if (type == CU_GRAPH_NODE_TYPE_KERNEL &&
                       driver().cuGraphKernelNodeGetParams(node, &params) == CUDA_SUCCESS) {
                const LaunchRequest request{
                    .function =
                        params.func != nullptr ? params.func : reinterpret_cast<CUfunction>(params.kern),
                    .blocks = Dim3{params.gridDimX, params.gridDimY, params.gridDimZ}.count(),
                    .threads = Dim3{params.blockDimX, params.blockDimY, params.blockDimZ}.count()};
                if (const auto kernel = kernels.resolve(request.function); kernel && kernel->module) {
                    if (is_too_large_for_ends(request)) {
                        kernel->module->exit_hook_too_costly = true;
                    }
                    kernels.note_dynamic_smem(*kernel, request.blocks, request.threads,
                                              static_cast<int>(params.sharedMemBytes));
                    modules.push_back(kernel->module);
                }
            }
        }
    }
    Collector* collector = context != nullptr && !modules.empty() ? collector_of(context) : nullptr;
    if (collector != nullptr) {
        collector->catch_up();
    }
    for (const auto& module : modules) {
        if (module->wants_change() && collector != nullptr) {
            collector->wait_until_idle(*module);
        }
        patcher.update(*module);
        module->may_change = false;
    }
}

HostCall BlockRecorder::begin_call(CUcontext context, const LaunchRequest& request) {
    HostCall call{.context = context, .request = request};
    if (context != nullptr) {
        call.collector = collector_of(context);
    }
    if (call.collector != nullptr && request.function != nullptr &&
        settings()->mode == spool::Mode::automatic) {
        prepare_launch(call);
    }
    if (call.collector != nullptr && request.graph != nullptr) {
        guarded([&] { open_table(call); });
    }
    call.host_ns = spool::host_now_ns();
    constexpr std::int64_t rush_ns = 200'000;
    thread_local std::int64_t last_call_ns = 0;
    call.in_a_rush = call.host_ns - std::exchange(last_call_ns, call.host_ns) < rush_ns;
    return call;
}

void BlockRecorder::make_room(HostCall& call, spool::Launch& launch, Kernel& kernel) {
    const std::int64_t blocks = launch.grid.count();
    Hooks hooks = launch.exit_hooked ? Hooks::starts_and_ends : Hooks::starts;
    const int words = launch.exit_hooked ? 4 : call.collector->has_fine_timer() ? 1 : 2;
    const bool is_over_limit = blocks > settings()->max_blocks - blocks_;
    auto region =
        is_over_limit ? std::nullopt : call.collector->take(spool::RecordView::bytes_for(blocks, words));
    if (is_over_limit) {
        writer().note(NoteCode::block_limit_reached);
    } else if (!region) {
        writer().note(NoteCode::buffer_full);
    } else {
        blocks_ += blocks;
    }
    if (!region) {
        hooks = Hooks::first_block;
        region = call.collector->take(sizeof(spool::BlockRecord));
    }
    if (!region) {
        return;
    }
    launch.hooks = hooks;
    launch.record_words = words;
    Claim& claim = call.batch.claims.emplace_back(
        Claim{*region, launch.id, blocks, spool::warps_in(blocks, launch.block.count()), words});
    if (hooks == Hooks::starts_and_ends && kernel.module->may_change) {
        claim.on_trial = kernel.module;
    }
    if (hooks == Hooks::starts && settings()->mode == spool::Mode::automatic && !launch.in_graph &&
        region->bytes <= staging_bytes) {
        claim.repeats = kernels.repeats_of(kernel, blocks);
        call.batch.unmarked = !claim.repeats->needs_marker() && call.in_a_rush;
    }
    call.batch.needs_end_time |= hooks != Hooks::starts_and_ends;
}

std::uint64_t BlockRecorder::claim(HostCall& call, const Sanitizer_LaunchData& data,
                                   const std::shared_ptr<Kernel>& kernel) {
    const auto name = kernels.select(*kernel, data.functionName);
    if (!name) {
        return spool::record_nothing;
    }
    spool::Launch launch{.id = ++last_id_,
                         .name = *name,
                         .gpu = data.device,
                         .grid = {data.gridDim_x, data.gridDim_y, data.gridDim_z},
                         .block = {data.blockDim_x, data.blockDim_y, data.blockDim_z},
                         .cluster = {std::max(1U, data.clusterDim_x), std::max(1U, data.clusterDim_y),
                                     std::max(1U, data.clusterDim_z)},
                         .exit_hooked = kernel->module && kernel->module->has_exit_hook,
                         .in_graph = call.table.nodes > 0};
    // A kernel of another context may be unable to reach this one's buffer.
    const bool reachable = call.collector != nullptr && data.context == call.context && kernel->module &&
                           kernel->module->has_entry_hook &&
                           (!launch.in_graph || 2 * call.table.nodes <= call.table.entries.size());
    if (reachable) {
        make_room(call, launch, *kernel);
    }
    call.launches.emplace_back(launch, kernel);
    static_assert(static_cast<int>(Hooks::first_block) == static_cast<int>(spool::Target::first_block) &&
                  static_cast<int>(Hooks::starts_and_ends) ==
                      static_cast<int>(spool::Target::starts_and_ends));
    if (launch.hooks == Hooks::none) {
        return spool::record_nothing;
    }
    return call.collector->address_of(call.batch.claims.back().region) | static_cast<unsigned>(launch.hooks) |
           std::countr_zero(static_cast<unsigned>(launch.record_words)) << spool::size_shift;
}

void BlockRecorder::on_launch(HostCall& call, const Sanitizer_LaunchData& launch) {
    call.stream = launch.hStream;
    const bool is_known = call.kernel && call.kernel->handle == launch.function;
    const auto kernel = is_known ? call.kernel : kernels.find(launch.function, launch.module);
    if (settings()->mode == spool::Mode::automatic && kernel->module) {
        if (!is_known) {
            kernels.note_launched_as(call.context, call.request.function, kernel);
        }
        if (is_too_large_for_ends(call.request)) {
            kernel->module->exit_hook_too_costly = true;
        }
        guarded([&] { patcher.update(*kernel->module); });
        if (kernel->module->may_change && call.collector != nullptr && !call.batch.running) {
            call.batch.running = kernel->module;
            ++kernel->module->running;
        }
    }
    hand_over(launch, claim(call, launch, kernel) | launch.gridId << spool::grid_id_shift);
}

void BlockRecorder::open_table(HostCall& call) {
    std::unique_lock lock(mutex_);
    const auto [entry, is_new] =
        graphs_.try_emplace(call.request.graph, KnownGraph{graphs_seen_ % spool::graph_cells});
    graphs_seen_ += is_new ? 1 : 0;
    const KnownGraph graph = entry->second;
    lock.unlock();

    const size_t most_entries = settings()->buffer_bytes / 16 / sizeof(spool::NodeEntry);
    const size_t wanted = graph.nodes > 0 ? std::bit_ceil(2 * graph.nodes) : size_t{1} << 17;
    const size_t entries = std::min(wanted, std::bit_floor(most_entries));
    const auto region =
        kernels.is_selecting() ? call.collector->take(entries * sizeof(spool::NodeEntry)) : std::nullopt;
    if (region) {
        call.batch.claims.push_back({*region});
    }
    call.collector->write_cell(graph.cell,
                               region ? call.collector->address_of(*region) | std::countr_zero(entries)
                                                                                  << spool::size_shift
                                      : spool::record_nothing,
                               call.request.stream);
    call.table = {.region = region.value_or(spool::Region{}),
                  .entries = std::vector<spool::NodeEntry>(region ? entries : 0),
                  .argument = call.collector->argument_for_cell(graph.cell),
                  .expected_nodes = graph.nodes};
}

void BlockRecorder::on_graph_node(HostCall& call, const Sanitizer_LaunchData& launch) {
    NodeTable& table = call.table;
    ++table.nodes;
    hand_over(launch, table.argument);
    const auto kernel = kernels.find(launch.function, launch.module);
    if (kernel->module) {
        kernel->module->may_change = false;
    }
    const std::uint64_t argument = claim(call, launch, kernel);
    const auto upload = [&](size_t first, size_t count) {
        call.collector->upload(table.region.offset + first * sizeof(spool::NodeEntry), &table.entries[first],
                               count * sizeof(spool::NodeEntry));
    };
    if (argument != spool::record_nothing) {
        size_t at = launch.gridId % table.entries.size();
        while (table.entries[at].key != 0) {
            at = (at + 1) % table.entries.size();
        }
        table.entries[at] = {launch.gridId + 1, argument};
        if (table.nodes > table.expected_nodes) {
            upload(at, 1);
        }
    }
    // Every node is announced before the first one runs, so one copy at the last serves them all.
    if (table.nodes == table.expected_nodes && !table.entries.empty()) {
        upload(0, table.entries.size());
    }
}

BlockRecorder::StreamFacts BlockRecorder::facts_of(Sanitizer_StreamHandle handle, CUstream stream) {
    thread_local std::pair<Sanitizer_StreamHandle, std::int64_t> last_asked;
    thread_local StreamFacts facts;
    if (const std::pair asked(handle, streams_destroyed_.load());
        std::exchange(last_asked, asked) != asked || handle == nullptr) {
        facts = {};
        driver().cuStreamGetId(stream, &facts.id);
        driver().cuStreamGetPriority(stream, &facts.priority);
    }
    return facts;
}

void BlockRecorder::describe(HostCall& call, const StreamFacts& stream) {
    for (auto& [launch, kernel] : call.launches) {
        if (kernel->static_smem < 0) {
            kernel->regs = attribute_of(kernel->handle, CU_FUNC_ATTRIBUTE_NUM_REGS);
            kernel->static_smem = attribute_of(kernel->handle, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
        }
        const std::optional<int> dynamic_smem =
            launch.in_graph ? kernels.dynamic_smem(*kernel, launch.grid.count(), launch.block.count())
                            : call.request.dynamic_smem;
        launch.stream = static_cast<std::int64_t>(stream.id);
        launch.priority = stream.priority;
        launch.regs = std::max(0, kernel->regs.load());
        launch.smem_bytes =
            dynamic_smem && kernel->static_smem >= 0 ? kernel->static_smem + *dynamic_smem : -1;
        if (!call.batch.unmarked) {
            kernel->carveout =
                attribute_of(kernel->handle, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
        }
        launch.carveout = kernel->carveout;
    }
}

void BlockRecorder::log(HostCall& call) {
    if (call.launches.empty()) {
        return;
    }
    const std::uint64_t id = call.launches.front().first.id;
    writer().write(spool::Call{id, thread_id(), call.host_ns});
    for (auto& [launch, kernel] : call.launches) {
        launch.call = id;
        writer().write(launch);
    }
}

void BlockRecorder::end_call(HostCall& call, bool succeeded) {
    if (call.request.graph != nullptr && call.collector != nullptr && succeeded) {
        const std::lock_guard lock(mutex_);
        graphs_[call.request.graph].nodes = call.table.nodes;
    }
    if (call.launches.empty() && call.batch.claims.empty() && !call.batch.running) {
        return;
    }
    CUstream stream = succeeded ? call.request.stream : CU_STREAM_PER_THREAD;
    call.batch.unmarked = call.batch.unmarked && succeeded && call.batch.claims.size() == 1;
    const StreamFacts facts = facts_of(succeeded ? call.stream : nullptr, stream);
    if (succeeded) {
        describe(call, facts);
        log(call);
    }
    if (call.collector != nullptr) {
        call.collector->submit(std::move(call.batch), stream, facts.id);
        call.collector->wait_for_headroom();
    }
}

} // namespace smscope::inject
