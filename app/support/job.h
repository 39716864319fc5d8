#pragma once

#include "core/base/progress.h"

#include <QString>

#include <functional>
#include <memory>
#include <type_traits>

namespace smscope {

/// A piece of slow work for a Worker, and what to do with its outcome.
struct Job {
    /// What is left for the owner's thread to do.
    using Delivery = std::function<void()>;
    using Failed = std::function<void(const Error&)>;

    /// `work(progress)` runs, and is destroyed, on the worker's thread, so it should own what it reads. Then
    /// either `done(result)` or `failed(error)` runs on the owner's thread. `shownAs` is a title such as
    /// "Opening t.smtrace", or empty for work that the user need not hear of.
    template <typename Work, typename Done>
    Job(QString shownAs, Work work, Done done, Failed onError = {})
        : title(std::move(shownAs)), failed(std::move(onError)) {
        using Result = std::invoke_result_t<Work&, const Progress&>;
        perform = [work = std::move(work),
                   done = std::move(done)](const Progress& progress) mutable -> Delivery {
            if constexpr (std::is_void_v<Result>) {
                work(progress);
                return std::move(done);
            } else {
                // Behind a pointer, since std::function would otherwise copy it.
                auto result = std::make_shared<Result>(work(progress));
                return [done = std::move(done), result]() mutable { done(std::move(*result)); };
            }
        };
    }

    QString title;
    std::function<Delivery(const Progress&)> perform;
    Failed failed;
};

} // namespace smscope
