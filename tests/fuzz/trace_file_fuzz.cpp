#include "core/run/simulate/simulate.h"
#include "core/trace/file/chunk.h"
#include "core/trace/trace_file.h"
#include "tests/fuzz/exercise.h"

extern "C" size_t LLVMFuzzerMutate(std::uint8_t* data, size_t size, size_t max_size);

namespace smscope::fuzz {
namespace {

std::vector<Chunk> whole_chunks(std::string_view bytes) {
    std::vector<Chunk> chunks;
    bytes.remove_prefix(std::min(bytes.size(), trace_header_size));
    allowing_refusal([&] {
        while (auto chunk = decode_chunk(bytes)) {
            bytes.remove_prefix(chunk->stored_size);
            chunks.push_back(std::move(*chunk));
        }
    });
    return chunks;
}

std::vector<Chunk> first_chunks() {
    Scenario scenario = default_scenario();
    scenario.device = "toy";
    scenario.launches.front().grid = Dim3{9};
    scenario.launches.push_back({.name = "k1", .grid = Dim3{40}, .stream = 1});
    Trace trace = simulate(scenario);
    trace.spans.push_back({Span::Kind::copy, "copy", {0, 900}, 0});
    trace.launches[0].inside = Inside{.warps = {{0, 9}}, .ranges = {{1, 5}}, .labels = {{.name = "load"}}};
    std::string bytes;
    encode_trace(trace, [&](std::string_view piece) { bytes += piece; });
    return whole_chunks(bytes);
}

} // namespace
} // namespace smscope::fuzz

/// Checksums would stop almost every change of the bytes, so most changes go inside a chunk.
extern "C" size_t LLVMFuzzerCustomMutator(std::uint8_t* data, size_t size, size_t max_size, unsigned seed) {
    using namespace smscope;
    if (seed % 16 == 0) {
        return LLVMFuzzerMutate(data, size, max_size);
    }
    std::vector<Chunk> chunks = fuzz::whole_chunks(fuzz::as_text(data, size));
    chunks = chunks.size() < 2 ? fuzz::first_chunks() : chunks;
    std::string& content = chunks[seed / 16 % chunks.size()].content;
    const size_t old_size = content.size();
    content.resize(old_size + 64);
    content.resize(
        LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(content.data()), old_size, content.size()));
    std::string bytes = encode_trace_header();
    for (const Chunk& chunk : chunks) {
        bytes += encode_chunk(chunk.tag, chunk.content);
    }
    return bytes.copy(reinterpret_cast<char*>(data), max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
    using namespace smscope;
    fuzz::allowing_refusal([&] { fuzz::exercise(decode_trace(fuzz::as_text(data, size), "input")); });
    return 0;
}
