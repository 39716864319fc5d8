#include "app/model/notices.h"

#include "app/support/text.h"

namespace smscope {

void Notices::post(Notice notice, Until until) {
    m_current = std::move(notice);
    m_until = until;
    Q_EMIT changed();
}

Notice Notices::noticeOf(const Error& error, Fix fix) {
    Notice notice{.text = messageOf(error)};
    if (fix != Fix::none) {
        notice.actionText = buttonText(fix);
        notice.action = [this, fix] { Q_EMIT fixAsked(fix); };
    }
    return notice;
}

std::function<void(const Error&)> Notices::reporter() {
    return [this](const Error& error) { report(error); };
}

void Notices::tell(const QString& message) {
    Q_EMIT told(plainText(message.toStdString()));
}

void Notices::accept() {
    const std::function<void()> action = m_current.action;
    dismiss();
    if (action) {
        action();
    }
}

void Notices::dismiss() {
    post({});
}

void Notices::reach(Until moment) {
    if (m_until == moment && !m_current.text.isEmpty()) {
        dismiss();
    }
}

} // namespace smscope
