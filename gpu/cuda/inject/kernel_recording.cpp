// --detail kernels: CUPTI's activity records. The agent applies the filters afterwards.

#include "gpu/cuda/inject/imports.h"
#include "gpu/cuda/inject/session.h"

#include <cupti_activity.h>
#include <cupti_driver_cbid.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <unordered_map>

namespace smscope::inject {
namespace {

struct Cupti : Imports {
    using Imports::Imports;
    SMSCOPE_IMPORT(cuptiActivityEnable);
    SMSCOPE_IMPORT(cuptiActivityFlushAll);
    SMSCOPE_IMPORT(cuptiActivityGetNextRecord);
    SMSCOPE_IMPORT(cuptiActivityGetNumDroppedRecords);
    SMSCOPE_IMPORT(cuptiActivityRegisterCallbacks);
    SMSCOPE_IMPORT(cuptiActivityRegisterTimestampCallback);
    SMSCOPE_IMPORT(cuptiEnableCallback);
    SMSCOPE_IMPORT(cuptiGetResultString);
    SMSCOPE_IMPORT(cuptiSubscribe);
};

/// Small, since CUPTI hands a buffer over only when all its kernels have ended, and a crash loses it.
constexpr size_t activity_buffer_bytes = size_t{1} << 16;
constexpr int most_activity_buffers = 4096;

struct KernelRecorder {
    const Cupti cupti{settings()->library.data(), {"libcupti.so.13", "libcupti.so.12"}};
    const pid_t owner = getpid();
    std::atomic<int> buffers = 0;
    std::atomic<std::uint64_t> launches = 0;
    std::mutex flushing;
    bool finished = false;
    std::mutex naming;
    std::unordered_map<std::string, std::uint32_t> names;
};

KernelRecorder* kernel_recorder = nullptr;

void check_cupti(CUptiResult result) {
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
        throw std::runtime_error("Nothing was recorded: another profiler holds this process's GPU work. "
                                 "Run the program without it.");
    }
    if (result != CUPTI_SUCCESS) {
        const char* text = "an unknown error";
        kernel_recorder->cupti.cuptiGetResultString(result, &text);
        throw std::runtime_error(std::string("CUPTI could not record: ") + text + ".");
    }
}

std::uint32_t name_id(const char* symbol) {
    const std::lock_guard lock(kernel_recorder->naming);
    auto& names = kernel_recorder->names;
    const auto [entry, is_new] = names.try_emplace(symbol != nullptr ? symbol : "kernel", names.size());
    if (is_new) {
        writer().write(spool::Name{entry->second}, entry->first);
    }
    return entry->second;
}

// Later versions of CUPTI's records only add fields at the end, so CUDA 12.0's serve for them all.
#if CUDA_VERSION >= 13000
static_assert(offsetof(CUpti_ActivityKernel9, clusterZ) == offsetof(CUpti_ActivityKernel10, clusterZ));
static_assert(offsetof(CUpti_ActivityMemcpy5, streamId) == offsetof(CUpti_ActivityMemcpy6, streamId));
#endif

void write_kernel(const CUpti_ActivityKernel9& kernel) {
    const auto shape = [](auto x, auto y, auto z) {
        const auto side = [](auto length) { return std::max(1U, static_cast<std::uint32_t>(length)); };
        return Dim3{side(x), side(y), side(z)};
    };
    writer().write(spool::Launch{
        .id = ++kernel_recorder->launches,
        .call = kernel.correlationId,
        .name = name_id(kernel.name),
        .gpu = static_cast<std::int32_t>(kernel.deviceId),
        .stream = kernel.streamId,
        .grid = shape(kernel.gridX, kernel.gridY, kernel.gridZ),
        .block = shape(kernel.blockX, kernel.blockY, kernel.blockZ),
        .cluster = shape(kernel.clusterX, kernel.clusterY, kernel.clusterZ),
        .regs = kernel.registersPerThread,
        .smem_bytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory,
        .carveout = kernel.isSharedMemoryCarveoutRequested != 0 ? kernel.sharedMemoryCarveoutRequested : -1,
        .smem_config = static_cast<std::int32_t>(kernel.sharedMemoryExecuted),
        .in_graph = kernel.graphId != 0,
        .start_ns = static_cast<std::int64_t>(kernel.start),
        .end_ns = static_cast<std::int64_t>(kernel.end)});
}

const char* direction_of(std::uint8_t kind) {
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return "Memcpy HtoD";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return "Memcpy DtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return "Memcpy HtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return "Memcpy PtoP";
    default:
        return "Memcpy DtoD";
    }
}

template <typename Record>
void write_copy(const Record& copy, const char* name) {
    writer().write(spool::Copy{.gpu = static_cast<std::int32_t>(copy.deviceId),
                               .stream = copy.streamId,
                               .bytes = static_cast<std::int64_t>(copy.bytes),
                               .start_ns = static_cast<std::int64_t>(copy.start),
                               .end_ns = static_cast<std::int64_t>(copy.end)},
                   name);
}

void write_activity(const CUpti_Activity* record) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        write_kernel(*reinterpret_cast<const CUpti_ActivityKernel9*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        const auto* copy = reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
        write_copy(*copy, direction_of(copy->copyKind));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
        const auto* copy = reinterpret_cast<const CUpti_ActivityMemcpyPtoP4*>(record);
        write_copy(*copy, direction_of(copy->copyKind));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        write_copy(*reinterpret_cast<const CUpti_ActivityMemset4*>(record), "Memset");
    }
}

void lend_buffer(std::uint8_t** buffer, size_t* size, size_t* most_records) {
    // malloc's alignment is the 8 bytes that CUPTI asks for. Without a buffer it counts what it drops.
    *buffer = kernel_recorder->buffers < most_activity_buffers
                  ? static_cast<std::uint8_t*>(std::malloc(activity_buffer_bytes))
                  : nullptr;
    kernel_recorder->buffers += *buffer != nullptr ? 1 : 0;
    *size = *buffer != nullptr ? activity_buffer_bytes : 0;
    *most_records = 0;
}

void read_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, size_t, size_t filled) {
    guarded([&] {
        const Cupti& cupti = kernel_recorder->cupti;
        CUpti_Activity* record = nullptr;
        while (filled > 0 && cupti.cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS) {
            write_activity(record);
        }
        size_t dropped = 0;
        if (cupti.cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped) == CUPTI_SUCCESS && dropped > 0) {
            writer().note(NoteCode::recorder_failed,
                          "CUPTI dropped " + std::to_string(dropped) + " kernels or copies.");
        }
    });
    std::free(buffer);
    --kernel_recorder->buffers;
}

/// Returns false once the process is exiting.
bool flush_activities(bool last) {
    const std::lock_guard lock(kernel_recorder->flushing);
    if (!kernel_recorder->finished) {
        kernel_recorder->cupti.cuptiActivityFlushAll(last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
        kernel_recorder->finished = last;
    }
    return !kernel_recorder->finished;
}

void flush_activities_at_exit() {
    if (getpid() == kernel_recorder->owner) {
        flush_activities(true);
    }
}

void* keep_flushing(void*) {
    constexpr useconds_t period_us = 20'000;
    while (flush_activities(false)) {
        usleep(period_us);
    }
    return nullptr;
}

void on_driver_call(void*, CUpti_CallbackDomain, CUpti_CallbackId id, const void* data) {
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (call.callbackSite != CUPTI_API_ENTER) {
        return;
    }
    guarded([&] {
        if (id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart || id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop) {
            writer().write(
                spool::Profiling{id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, spool::host_now_ns()});
            return;
        }
        writer().write(spool::Call{call.correlationId, thread_id(), spool::host_now_ns()});
        thread_local CUcontext last_context = nullptr;
        if (CUdevice device = 0;
            call.context != last_context && driver().cuCtxGetDevice(&device) == CUDA_SUCCESS) {
            last_context = call.context;
            describe_gpu(device);
        }
    });
}

} // namespace

void start_kernel_recording() {
    kernel_recorder = new KernelRecorder;
    const Cupti& cupti = kernel_recorder->cupti;
    CUpti_SubscriberHandle subscriber = nullptr;
    check_cupti(cupti.cuptiSubscribe(&subscriber, on_driver_call, nullptr));
    for (const CUpti_CallbackId id :
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
          CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz, CUPTI_DRIVER_TRACE_CBID_cuProfilerStart,
          CUPTI_DRIVER_TRACE_CBID_cuProfilerStop}) {
        check_cupti(cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id));
    }
    // Before any activity is enabled, so that CUPTI gives every time on our clock.
    check_cupti(cupti.cuptiActivityRegisterTimestampCallback(
        [] { return static_cast<std::uint64_t>(spool::host_now_ns()); }));
    check_cupti(cupti.cuptiActivityRegisterCallbacks(lend_buffer, read_buffer));
    for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                            CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
        check_cupti(cupti.cuptiActivityEnable(kind));
    }
    std::atexit(flush_activities_at_exit);
    start_thread(keep_flushing, nullptr);
}

} // namespace smscope::inject
