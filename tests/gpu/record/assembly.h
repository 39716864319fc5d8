#pragma once

#include "gpu/cuda/record/cuda_recording.h"
#include "gpu/record/assemble.h"
#include "tests/support/error_message.h"
#include "tests/support/fake_process.h"
#include "tests/support/scratch_directory.h"

namespace smscope::test {

/// Makes traces of what a fake process has logged.
class Assembly : public testing::Test {
protected:
    Assembly() { process.use_gpu(0, 'a'); }

    Trace assemble(const spool::Settings& settings = {.method = spool::Method::hooks}) {
        return assemble_trace(read_spool(folder.path()), {.settings = settings, .cost = cost},
                              CudaRecording());
    }

    /// A launch as CUPTI reports it, issued 1 µs before it starts.
    void time_kernel(const std::string& symbol, std::uint32_t blocks, std::int64_t start,
                     std::int64_t length) {
        spool::Launch launch = process.issue(symbol, blocks, start - 1'000);
        launch.start_ns = start;
        launch.end_ns = start + length;
        process.writer.write(launch);
    }

    ScratchDirectory folder;
    FakeProcess process{folder.path().string()};
    std::optional<RecorderCost> cost;
};

} // namespace smscope::test
