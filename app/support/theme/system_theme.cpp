#include "app/support/theme/system_theme.h"

#include <QGuiApplication>
#include <QPalette>
#include <QProcess>
#include <QStyleHints>

namespace smscope {

SystemTheme::SystemTheme(QObject* parent) : QObject(parent) {
    const QPalette palette = QGuiApplication::palette();
    m_paletteIsDark = palette.window().color().lightness() < palette.windowText().color().lightness();
    m_dark = m_paletteIsDark;
#if QT_VERSION >= QT_VERSION_CHECK(6, 5, 0)
    const auto onScheme = [this](Qt::ColorScheme scheme) {
        setDark(scheme == Qt::ColorScheme::Unknown ? m_paletteIsDark : scheme == Qt::ColorScheme::Dark);
    };
    onScheme(QGuiApplication::styleHints()->colorScheme());
    connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this, onScheme);
#endif
    // The user comes back from the desktop's settings by activating our window.
    connect(qGuiApp, &QGuiApplication::applicationStateChanged, this, [this](Qt::ApplicationState state) {
        if (state == Qt::ApplicationActive) {
            askGnome();
        }
    });
}

SystemTheme::~SystemTheme() {
    if (m_query != nullptr) {
        m_query->disconnect(this);
    }
}

void SystemTheme::follow(void (*onChange)(bool)) {
    m_onChange = onChange;
    askGnome();
}

void SystemTheme::setDark(bool dark) {
    m_dark = dark;
    if (m_onChange != nullptr) {
        m_onChange(dark);
    }
}

void SystemTheme::askGnome() {
    if (QT_VERSION >= QT_VERSION_CHECK(6, 5, 0) || m_onChange == nullptr ||
        !qEnvironmentVariable("XDG_CURRENT_DESKTOP").contains(QStringLiteral("GNOME"), Qt::CaseInsensitive)) {
        return;
    }
    if (m_query == nullptr) {
        m_query = new QProcess(this);
        connect(m_query, &QProcess::finished, this,
                [this] { setDark(m_paletteIsDark || m_query->readAllStandardOutput().contains("dark")); });
    }
    if (m_query->state() == QProcess::NotRunning) {
        m_query->start("gsettings", {"get", "org.gnome.desktop.interface", "color-scheme"});
    }
}

} // namespace smscope
