#include "gpu/cuda/inject/nvtx/payloads.h"

// The headers of CUDA 12 may lack the extension.
#if __has_include(<nvtx3/nvToolsExtPayload.h>)

#include "core/base/math.h"
#include "gpu/cuda/inject/session/session.h"

#include <nvtx3/nvToolsExtPayload.h>
#define NVTX_EXT_TYPES_GUARD
#include <nvtx3/nvtxDetail/nvtxExtTypes.h>

#include <cstring>
#include <map>
#include <optional>
#include <span>

namespace smscope::inject {
namespace {

/// Where a payload has its range's name.
struct MessageField {
    size_t offset = 0;
    size_t letters = 0; ///< The most that lie in the payload itself; 0 if it holds a pointer to them.
};

struct PayloadSchema {
    std::string name;
    std::optional<MessageField> message;
};

struct PayloadSchemas {
    std::mutex mutex;
    std::map<std::uint64_t, PayloadSchema> by_id;
    std::uint64_t next_id = NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START;
};

/// The sizes of C's types in the program, by NVTX_PAYLOAD_ENTRY_TYPE_. The first entry has their number.
std::atomic<const nvtxPayloadEntryTypeInfo_t*> program_types = nullptr;

struct FieldSize {
    size_t bytes = 0;
    size_t alignment = 1;
};

bool is_narrow_text(const nvtxPayloadSchemaEntry_t& entry) {
    return entry.type == NVTX_PAYLOAD_ENTRY_TYPE_CSTRING ||
           entry.type == NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF8;
}

bool holds_pointer(const nvtxPayloadSchemaEntry_t& entry) {
    // A registered string's handle is a pointer to its text.
    return (entry.flags & NVTX_PAYLOAD_ENTRY_FLAG_POINTER) != 0 ||
           entry.type == NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE;
}

/// Nothing for a field whose size varies, or whose type is not a plain one.
std::optional<FieldSize> size_of(const nvtxPayloadSchemaEntry_t& entry) {
    if (holds_pointer(entry)) {
        return FieldSize{.bytes = sizeof(void*), .alignment = alignof(void*)};
    }
    const std::uint64_t array = NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_TYPE(entry.flags);
    const bool is_fixed_text = is_narrow_text(entry) && entry.arrayOrUnionDetail > 0;
    if (array != 0 && array != NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE) {
        return std::nullopt;
    }
    if (is_fixed_text) {
        return FieldSize{.bytes = entry.arrayOrUnionDetail};
    }
    const nvtxPayloadEntryTypeInfo_t* types = program_types;
    if (types == nullptr || entry.type == 0 || entry.type >= types[0].size || types[entry.type].align == 0) {
        return std::nullopt;
    }
    const size_t count = array != 0 ? entry.arrayOrUnionDetail : 1;
    return FieldSize{.bytes = count * types[entry.type].size, .alignment = types[entry.type].align};
}

/// A field with no offset of its own follows the one before it, as in a C structure.
std::optional<MessageField> message_field_in(const nvtxPayloadSchemaAttr_t& schema) {
    if ((schema.fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES) == 0 || schema.entries == nullptr ||
        schema.type != NVTX_PAYLOAD_SCHEMA_TYPE_STATIC) {
        return std::nullopt;
    }
    const bool is_counted = (schema.fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES) != 0;
    const bool is_packed =
        (schema.fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ALIGNMENT) != 0 && schema.packAlign > 0;
    std::optional<size_t> end = 0;
    for (size_t at = 0; is_counted ? at < schema.numEntries : schema.entries[at].type != 0; ++at) {
        const nvtxPayloadSchemaEntry_t& entry = schema.entries[at];
        const std::optional<FieldSize> size = size_of(entry);
        if (!size || (entry.offset == 0 && !end)) {
            end.reset();
            continue;
        }
        const size_t alignment = is_packed ? std::min(size->alignment, schema.packAlign) : size->alignment;
        const size_t offset = entry.offset != 0 ? entry.offset : round_up(*end, alignment);
        const bool is_text =
            is_narrow_text(entry) || entry.type == NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE;
        if (is_text && (entry.flags & NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE) != 0) {
            return MessageField{.offset = offset, .letters = holds_pointer(entry) ? 0 : size->bytes};
        }
        end = offset + size->bytes;
    }
    return std::nullopt;
}

std::uint64_t register_schema(const char* /*domain*/, const nvtxPayloadSchemaAttr_t* attributes) {
    if (attributes == nullptr) {
        return 0;
    }
    const bool is_named =
        (attributes->fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME) != 0 && attributes->name != nullptr;
    auto& schemas = immortal<PayloadSchemas>();
    const std::lock_guard lock(schemas.mutex);
    const bool has_id = (attributes->fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID) != 0;
    const std::uint64_t id = has_id ? attributes->schemaId : schemas.next_id++;
    // Ids that programs choose are unique only in a domain. A field read by another domain's schema could be
    // any pointer, so an id that is used twice keeps its name alone.
    const auto [entry, is_new] = schemas.by_id.try_emplace(id);
    entry->second.name = is_named ? attributes->name : "";
    entry->second.message = is_new ? message_field_in(*attributes) : std::nullopt;
    return id;
}

std::string message_in(const nvtxPayloadData_t& data, const MessageField& field) {
    const size_t bytes = field.letters > 0 ? field.letters : sizeof(const char*);
    if (data.payload == nullptr || field.offset + bytes > data.size) {
        return {};
    }
    const char* text = static_cast<const char*>(data.payload) + field.offset;
    if (field.letters > 0) {
        return {text, strnlen(text, field.letters)};
    }
    std::uintptr_t pointer = 0;
    std::memcpy(&pointer, text, sizeof pointer);
    return pointer != 0 ? reinterpret_cast<const char*>(pointer) : "";
}

std::string name_in(const nvtxPayloadData_t* payloads, size_t count) {
    auto& schemas = immortal<PayloadSchemas>();
    const std::lock_guard lock(schemas.mutex);
    std::string name;
    for (const nvtxPayloadData_t& data : std::span(payloads, payloads != nullptr ? count : 0)) {
        const auto schema = schemas.by_id.find(data.schemaId);
        if (schema == schemas.by_id.end()) {
            continue;
        }
        if (const auto& field = schema->second.message) {
            return message_in(data, *field);
        }
        if (name.empty()) {
            name = schema->second.name;
        }
    }
    return name;
}

void take_payload_ranges(const nvtxExtModuleSegment_t& functions) {
    const auto set = [&](size_t id, auto* function) {
        if (id < functions.slotCount) {
            functions.functionSlots[id] = reinterpret_cast<intptr_t>(function);
        }
    };
    using Payloads = const nvtxPayloadData_t*;
    set(NVTX3EXT_CBID_nvtxPayloadSchemaRegister, &register_schema);
    set(
        NVTX3EXT_CBID_nvtxRangePushPayload, +[](const char* domain, Payloads payloads, size_t count) {
            return push_range(domain, name_in(payloads, count));
        });
    set(
        NVTX3EXT_CBID_nvtxRangePopPayload,
        +[](const char* domain, Payloads, size_t) { return pop_range(domain); });
    set(
        NVTX3EXT_CBID_nvtxRangeStartPayload, +[](const char* domain, Payloads payloads, size_t count) {
            return start_range(domain, name_in(payloads, count));
        });
    set(
        NVTX3EXT_CBID_nvtxRangeEndPayload,
        +[](const char*, nvtxRangeId_t id, Payloads, size_t) { end_range(id); });
}

} // namespace

std::string name_in_payloads(const nvtxEventAttributes_t& event) {
    if (event.payloadType != NVTX_PAYLOAD_TYPE_EXT) {
        return {};
    }
    return name_in(reinterpret_cast<const nvtxPayloadData_t*>(event.payload.ullValue), event.reserved0);
}

} // namespace smscope::inject

/// Each copy of each NVTX extension in the program calls this.
extern "C" __attribute__((visibility("default"))) int
InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t* module) {
    using namespace smscope::inject;
    if (is_being_recorded() && module->moduleId == NVTX_EXT_PAYLOAD_MODULEID && module->segmentsCount > 0) {
        program_types = static_cast<const nvtxPayloadEntryTypeInfo_t*>(module->extInfo);
        take_payload_ranges(module->segments[0]);
    }
    return 1;
}

#else

namespace smscope::inject {

std::string name_in_payloads(const nvtxEventAttributes_t& /*event*/) {
    return {};
}

} // namespace smscope::inject

#endif
