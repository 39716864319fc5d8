#pragma once

#include "gpu/cuda/twin/twin.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace smscope::twin::test {

/// One of the cubins that the build made from kernels/, with its bytes.
class TestCubin {
public:
    /// SMSCOPE_TWIN_CUBINS in the environment names their folder, for tests carried to another machine.
    static std::filesystem::path path_of(const std::string& name, const std::string& architecture) {
        const char* moved = std::getenv("SMSCOPE_TWIN_CUBINS");
        return std::filesystem::path(moved != nullptr ? moved : SMSCOPE_TWIN_CUBINS) /
               (name + "." + architecture + ".cubin");
    }

    TestCubin(const std::string& name, const std::string& architecture)
        : bytes_(read_bytes(path_of(name, architecture))), cubin_(std::get<Cubin>(Cubin::read(bytes_))) {}
    TestCubin(const TestCubin&) = delete;
    TestCubin& operator=(const TestCubin&) = delete;

    [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }
    [[nodiscard]] const Cubin& cubin() const { return cubin_; }

    /// Throws if it is refused.
    [[nodiscard]] Twin twin(std::string_view kernel, const Options& options) const {
        std::variant<Twin, Refusal> made = cubin_.make_twin(kernel, options);
        if (const auto* refusal = std::get_if<Refusal>(&made)) {
            throw std::runtime_error(std::string(kernel) + ": " + std::string(describe(refusal->reason)) +
                                     " " + refusal->detail);
        }
        return std::get<Twin>(std::move(made));
    }

private:
    static std::vector<std::byte> read_bytes(const std::filesystem::path& path) {
        std::vector<std::byte> bytes(std::filesystem::file_size(path));
        std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
        return bytes;
    }

    std::vector<std::byte> bytes_;
    Cubin cubin_;
};

inline constexpr std::array all_depths{Depth::blocks, Depth::warps, Depth::loops};

/// The test kernels that can have no twin, and why.
inline std::optional<Reason> expected_refusal(std::string_view kernel) {
    if (kernel == "point_at_constants") {
        return Reason::reads_constants;
    }
    if (kernel == "largest_parameters") {
        return Reason::parameters_too_large;
    }
    if (kernel == "take_address" || kernel == "call_pointer") {
        return Reason::function_address;
    }
    if (kernel == "exit_in_callee") {
        return Reason::unusual_instruction;
    }
    return std::nullopt;
}

} // namespace smscope::twin::test
