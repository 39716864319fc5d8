#include "gpu/cuda/inject/session/imports.h"

#include <dlfcn.h>

#include <stdexcept>

namespace smscope::inject {

Imports::Imports(const std::string& path, std::initializer_list<const char*> names) : path_(path) {
    for (const char* name : names) {
        if (handle_ == nullptr) {
            handle_ = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
        }
    }
    if (handle_ == nullptr) {
        handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    }
    if (handle_ == nullptr) {
        throw std::runtime_error(std::string("Nothing was recorded: ") + dlerror());
    }
}

void* Imports::look_up(const char* name) const {
    return dlsym(handle_, name);
}

void* Imports::find(const char* name) const {
    void* function = look_up(name);
    if (function == nullptr) {
        throw std::runtime_error("Nothing was recorded: " + path_ + " has no " + name +
                                 ". Recording needs CUDA 12 or later.");
    }
    return function;
}

} // namespace smscope::inject
