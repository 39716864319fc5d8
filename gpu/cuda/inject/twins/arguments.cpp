#include "gpu/cuda/inject/twins/arguments.h"

#include <algorithm>
#include <cstring>

namespace smscope::inject {
namespace {

size_t end_of(std::span<const twin::Parameter> parameters) {
    size_t end = 0;
    for (const twin::Parameter& parameter : parameters) {
        end = std::max<size_t>(end, parameter.offset + parameter.bytes);
    }
    return end;
}

/// `extra` is a list of keys and values, which should name a buffer and its size.
std::optional<std::span<const std::byte>> packed_in(void** extra,
                                                    std::span<const twin::Parameter> parameters) {
    const void* buffer = nullptr;
    const size_t* size = nullptr;
    for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
            buffer = extra[1];
        } else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) {
            size = static_cast<const size_t*>(extra[1]);
        } else {
            return std::nullopt;
        }
    }
    if (buffer == nullptr || size == nullptr || *size < end_of(parameters)) {
        return std::nullopt;
    }
    return std::span(static_cast<const std::byte*>(buffer), *size);
}

bool has_pointers(const KernelAndArguments& given, std::span<const twin::Parameter> parameters) {
    return parameters.empty() ||
           (given.parameters != nullptr &&
            std::count(given.parameters, given.parameters + parameters.size(), nullptr) == 0);
}

} // namespace

bool Arguments::copy(const KernelAndArguments& given, std::span<const twin::Parameter> parameters) {
    is_packed_ = given.extra != nullptr;
    if (is_packed_) {
        const auto packed = packed_in(given.extra, parameters);
        if (!packed || given.parameters != nullptr) {
            return false;
        }
        bytes_.assign(packed->begin(), packed->end());
        return true;
    }
    if (!has_pointers(given, parameters)) {
        return false;
    }
    bytes_.assign(end_of(parameters), std::byte{});
    pointers_.clear();
    for (const twin::Parameter& parameter : parameters) {
        std::memcpy(bytes_.data() + parameter.offset, given.parameters[pointers_.size()], parameter.bytes);
        pointers_.push_back(bytes_.data() + parameter.offset);
    }
    return true;
}

bool Arguments::extend(const KernelAndArguments& given, const twin::Twin& twin,
                       const twin::AddedParameter& added) {
    const auto added_bytes = std::as_bytes(std::span(&added, 1)).first(twin.added.bytes);
    is_packed_ = given.extra != nullptr;
    if (is_packed_) {
        const auto packed = packed_in(given.extra, twin.parameters);
        if (!packed || given.parameters != nullptr) {
            return false;
        }
        bytes_.assign(packed->begin(), packed->end());
        bytes_.resize(twin.added.offset);
        bytes_.insert(bytes_.end(), added_bytes.begin(), added_bytes.end());
        return true;
    }
    if (!has_pointers(given, twin.parameters)) {
        return false;
    }
    bytes_.assign(added_bytes.begin(), added_bytes.end());
    pointers_.assign(given.parameters, given.parameters + twin.parameters.size());
    pointers_.push_back(bytes_.data());
    return true;
}

KernelAndArguments Arguments::for_function(CUfunction function) {
    if (!is_packed_) {
        return {.function = function, .parameters = pointers_.empty() ? nullptr : pointers_.data()};
    }
    packed_size_ = bytes_.size();
    extra_ = {CU_LAUNCH_PARAM_BUFFER_POINTER, bytes_.data(), CU_LAUNCH_PARAM_BUFFER_SIZE, &packed_size_,
              CU_LAUNCH_PARAM_END};
    return {.function = function, .extra = extra_.data()};
}

} // namespace smscope::inject
