// Turns a launch's argument specs into the bytes that the kernel is called with. Each buffer exists twice on
// the GPU: an original, filled once and cached under a description of its contents, and a working copy, which
// is restored from it before every run.

#include "gpu/cuda/kernel_file/arguments.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/math.h"
#include "gpu/cuda/kernel_file/npy.h"

namespace smscope {
namespace {

constexpr std::int64_t max_buffer_elements = std::int64_t{1} << 36;

struct LaidOut {
    std::string bytes;
    size_t alignment = 1;
};

class Binder {
public:
    Binder(Gpu& gpu, const Variables& variables, const std::string& owner)
        : gpu_(gpu), variables_(variables), owner_(owner) {}

    BoundArguments bind(const std::vector<std::string>& specs) && {
        for (const std::string& spec : specs) {
            LaidOut value = lay_out(parse_kernel_arg(spec));
            bound_.values.push_back(std::move(value.bytes));
        }
        return std::move(bound_);
    }

private:
    LaidOut lay_out(const KernelArg& arg) {
        if (arg.kind == KernelArg::Kind::buffer) {
            return {bytes_of(make_buffer(arg)), sizeof(CUdeviceptr)};
        }
        if (arg.kind == KernelArg::Kind::scalar) {
            const ElementType& type = element_type(arg.type);
            return {filled_elements(type, 1, "", number(arg.value, type), 0), type.bytes};
        }
        LaidOut whole;
        for (const KernelArg& field : arg.fields) {
            const LaidOut part = lay_out(field);
            whole.bytes.resize(round_up(whole.bytes.size(), part.alignment));
            whole.bytes += part.bytes;
            whole.alignment = std::max(whole.alignment, part.alignment);
        }
        whole.bytes.resize(round_up(whole.bytes.size(), whole.alignment));
        return whole;
    }

    [[nodiscard]] double number(const std::string& expression, const ElementType& type) const {
        if (expression == "true") {
            return 1;
        }
        if (expression == "false" || expression.empty()) {
            return 0;
        }
        const double value = evaluate(expression, variables_);
        if (!type.holds(value)) {
            fail(ErrorKind::bad_input, "'{}' gives {}, which no {} holds.", expression, value, type.name);
        }
        return value;
    }

    [[nodiscard]] size_t length_of(const KernelArg& arg) const {
        return static_cast<size_t>(evaluate_whole(arg.length, variables_, 1, max_buffer_elements));
    }

    /// What a buffer is filled with. Making the elements is put off, since the GPU may still have them.
    struct Fill {
        std::string description; ///< Differs whenever the elements do.
        size_t bytes = 0;
        std::function<std::string()> make_elements;
    };

    [[nodiscard]] Fill fill_from_npy(const KernelArg& arg, const ElementType& type) const {
        std::string data = elements_from_npy(read_file(arg.value), type, arg.value);
        const size_t bytes = arg.length.empty() ? data.size() : length_of(arg) * type.bytes;
        if (bytes > data.size()) {
            fail(ErrorKind::bad_input, "{} has {} elements, but '{}' asks for {}.", arg.value,
                 data.size() / type.bytes, arg.length, bytes / type.bytes);
        }
        data.resize(bytes);
        std::string description = fmt::format("{} {}", type.name, std::hash<std::string>{}(data));
        return {std::move(description), bytes, [data = std::move(data)] { return data; }};
    }

    [[nodiscard]] Fill fill_from_rule(const KernelArg& arg, const ElementType& type, unsigned seed) const {
        const double value = arg.value == "random" || arg.value == "iota" ? 0 : number(arg.value, type);
        const size_t length = length_of(arg);
        return {fmt::format("{} {} {} {} {}", type.name, length, arg.value, value, seed), length * type.bytes,
                [&type, length, rule = arg.value, value, seed] {
                    return filled_elements(type, length, rule, value, seed);
                }};
    }

    CUdeviceptr make_buffer(const KernelArg& arg) {
        const ElementType& type = element_type(arg.type);
        const auto seed = static_cast<unsigned>(bound_.buffers.size());
        const Fill fill = is_npy_fill(arg) ? fill_from_npy(arg, type) : fill_from_rule(arg, type, seed);
        const auto upload = [&](const DeviceBuffer& fresh) { fresh.upload(fill.make_elements()); };
        ArgumentBuffer buffer{.argument = bound_.values.size(), .type = &type, .output = arg.output};
        buffer.original = &gpu_.buffer(fill.description, fill.bytes, upload);
        buffer.working = &gpu_.buffer(fmt::format("{} buffer {}", owner_, seed), fill.bytes);
        bound_.buffers.push_back(buffer);
        return buffer.working->address();
    }

    Gpu& gpu_;
    const Variables& variables_;
    const std::string& owner_;
    BoundArguments bound_;
};

} // namespace

void BoundArguments::restore() const {
    for (const ArgumentBuffer& buffer : buffers) {
        buffer.working->copy_from(*buffer.original);
    }
}

BoundArguments bind_arguments(Gpu& gpu, const std::vector<std::string>& specs, const Variables& variables,
                              const std::string& owner) {
    return Binder(gpu, variables, owner).bind(specs);
}

} // namespace smscope
