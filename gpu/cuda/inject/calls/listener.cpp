#include "gpu/cuda/inject/calls/listener.h"

#include "gpu/cuda/inject/session/session.h"

namespace smscope::inject {

void Listener::on(std::initializer_list<unsigned> ids, Handler handler) {
    for (const unsigned id : ids) {
        handlers_[id].push_back({.handler = handler});
    }
}

void Listener::on_each_between(unsigned first_id, unsigned end_id, Handler handler) {
    for (unsigned id = first_id; id < end_id; ++id) {
        on({id}, handler);
    }
}

void Listener::on_any(std::initializer_list<unsigned> ids, Handler handler) {
    for (const unsigned id : ids) {
        handlers_[id].push_back({.handler = handler, .hears_own_calls = true});
    }
}

void Listener::dispatch(DriverCall call) const {
    if (call.id >= id_limit || !is_original_process()) {
        return;
    }
    call.is_own = is_own_call;
    const FlagScope own_call(is_own_call);
    for (const Entry& entry : handlers_[call.id]) {
        if (!call.is_own || entry.hears_own_calls) {
            guarded([&] { entry.handler(call); });
        }
    }
}

void Listener::report_loaded(const ModuleNews& module) const {
    // A question of ours can make the driver load the program's module, so is_own_call does not count here.
    if (on_module_loaded != nullptr && !is_loading_own_code) {
        const FlagScope own_call(is_own_call);
        guarded([&] { on_module_loaded(module); });
    }
}

void Listener::report_unloading(std::uint64_t id) const {
    if (on_module_unloading != nullptr) {
        guarded([&] { on_module_unloading(id); });
    }
}

void Listener::report_context_ending(CUcontext context) const {
    if (!is_original_process()) {
        return;
    }
    for (const auto handler : on_context_ending) {
        guarded([&] { handler(context); });
    }
}

Listener& listener() {
    return immortal<Listener>();
}

} // namespace smscope::inject
