#pragma once

#include "app/model/fix.h"
#include "app/support/tone.h"
#include "core/base/error.h"

#include <QObject>

#include <functional>

namespace smscope {

/// A message that blocks nothing, perhaps with a button.
struct Notice {
    QString text; ///< Lines after the first, such as a compiler's, are details.
    Tone tone = Tone::error;
    QString actionText;
    std::function<void()> action;
};

/// What the window has to tell: one notice at a time above the picture, and passing messages.
class Notices : public QObject {
    Q_OBJECT

public:
    enum class Until {
        nextChange,
        nextPicture, ///< For what a drag keeps causing, so that it does not flicker.
    };

    /// Its text is empty while there is none.
    [[nodiscard]] const Notice& current() const { return m_current; }

    void post(Notice notice, Until until = Until::nextChange);
    void report(const Error& error) { post(noticeOf(error, Fix::none)); }
    /// The error's message, with a button that asks for `fix`.
    [[nodiscard]] Notice noticeOf(const Error& error, Fix fix);
    /// For a Job that has nothing more to say of its failure.
    [[nodiscard]] std::function<void(const Error&)> reporter();
    /// Shows a passing message.
    void tell(const QString& message);

    /// Does what the notice's button does.
    void accept();
    void dismiss();
    /// Dismisses the notice if it was to stay until this moment.
    void reach(Until moment);

Q_SIGNALS:
    void changed();
    void told(const QString& message);
    void fixAsked(smscope::Fix fix);

private:
    Notice m_current;
    Until m_until = Until::nextChange;
};

} // namespace smscope
