#include "core/base/rescue.h"

#include "core/base/error.h"
#include "core/base/file.h"

namespace smscope {

void save_or_rescue(const std::function<void()>& save, std::string_view copy_name,
                    const std::function<void(const std::filesystem::path&)>& save_copy) {
    try {
        save();
    } catch (const Error& failure) {
        std::filesystem::path copy;
        try {
            TemporaryFolder folder;
            copy = folder.path() / copy_name;
            save_copy(copy);
            folder.keep();
        } catch (const Error&) {
            throw failure;
        }
        fail(failure.kind(), failure.remedy(), "{} The result is kept as {}.", failure.what(), copy.string());
    }
}

} // namespace smscope
