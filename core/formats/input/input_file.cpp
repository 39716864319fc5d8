#include "core/formats/input/input_file.h"

#include "core/base/text.h"
#include "core/formats/input/gzip.h"
#include "core/formats/input/json_reader.h"
#include "core/formats/input/json_text.h"
#include "core/formats/input/reading.h"

#include <utility>

namespace smscope {
namespace {

constexpr size_t signature_bytes = 512;

} // namespace

InputFile::InputFile(const std::filesystem::path& path, const Progress& progress)
    : origin_(origin_of(path)), progress_(progress), head_(read_head(path, signature_bytes)), path_(path) {
    if (head_.empty() || is_gzip(head_)) {
        keep_unpacked(read_input(path, progress));
    } else {
        unread_path_ = path;
    }
}

InputFile::InputFile(std::string bytes, std::string origin, const Progress& progress)
    : origin_(std::move(origin)), progress_(progress) {
    keep_unpacked(std::move(bytes));
}

InputFile::~InputFile() = default;

void InputFile::keep_unpacked(std::string bytes) {
    content_ = unpack(std::move(bytes), origin_, progress_);
    head_ = content_.substr(0, signature_bytes);
}

std::string InputFile::take_bytes() {
    if (const auto path = std::exchange(unread_path_, std::nullopt)) {
        return read_input(*path, progress_);
    }
    return std::move(content_);
}

const std::string& InputFile::text() {
    if (!is_decoded_) {
        content_ = text_of_input(take_bytes(), origin_);
        is_decoded_ = true;
        if (trim(content_).empty()) {
            fail(ErrorKind::bad_input, "{} is empty.", origin_);
        }
    }
    return content_;
}

JsonReader* InputFile::json() {
    if (!json_ && looks_like_json(text())) {
        json_ = std::make_unique<JsonReader>(std::move(content_), origin_, progress_);
    }
    return json_.get();
}

void InputFile::release() {
    json_.reset();
    std::string().swap(content_);
}

} // namespace smscope
