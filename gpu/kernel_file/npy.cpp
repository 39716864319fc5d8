#include "gpu/kernel_file/npy.h"

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace smscope {
namespace {

/// What stands between the brackets that follow `key` in the header's Python dictionary.
std::string_view npy_field(std::string_view header, std::string_view key, char opener, char closer) {
    const size_t at = header.find(key);
    const size_t open = at == std::string_view::npos ? at : header.find(opener, at + key.size());
    return open == std::string_view::npos ? ""
                                          : header.substr(open + 1, header.find(closer, open + 1) - open - 1);
}

} // namespace

std::string elements_from_npy(std::string_view file, const ElementType& type, std::string_view origin) {
    if (file.size() < 12 || !file.starts_with("\x93NUMPY")) {
        fail(ErrorKind::bad_input, "{} is not a .npy file. Write it with numpy.save().", origin);
    }
    // After the magic and the version comes the length of the header: 16 bits in version 1, and 32 later.
    const bool first_version = file[6] == 1;
    const size_t header_bytes = read_u32(file, 8) & (first_version ? 0xffffU : ~0U);
    const size_t header_start = first_version ? 10 : 12;
    const std::string_view header = file.substr(header_start, header_bytes);
    const std::string_view data = file.substr(header_start + header.size());

    const std::string_view code = npy_field(header, "'descr'", '\'', '\'');
    const ElementType* stored =
        code.starts_with('<') || code.starts_with('|') ? element_type_of_npy(code.substr(1)) : nullptr;
    if (stored == nullptr) {
        fail(ErrorKind::bad_input,
             "{} holds '{:.20}'. Only little-endian floats, integers and booleans are read.", origin, code);
    }
    if (header.find("True") != std::string_view::npos) {
        fail(ErrorKind::bad_input, "{} is in Fortran order. Save numpy.ascontiguousarray() of it.", origin);
    }
    double count = 1;
    for (const std::string_view extent : split(npy_field(header, "'shape'", '(', ')'), ',')) {
        count *= parse_number(trim(extent)).value_or(1);
    }
    if (count * static_cast<double>(stored->bytes) != static_cast<double>(data.size())) {
        fail(ErrorKind::bad_input, "{} is damaged: its shape has {} elements, but it holds {}.", origin,
             count, data.size() / stored->bytes);
    }
    if (stored == &type) {
        return std::string(data);
    }
    std::string converted(data.size() / stored->bytes * type.bytes, '\0');
    for (size_t i = 0; i < data.size() / stored->bytes; ++i) {
        const double value = stored->read(&data[i * stored->bytes]);
        if (!type.holds(value)) {
            fail(ErrorKind::bad_input, "Element {} of {} is {}, which no {} holds.", i, origin, value,
                 type.name);
        }
        type.write(value, &converted[i * type.bytes]);
    }
    return converted;
}

} // namespace smscope
