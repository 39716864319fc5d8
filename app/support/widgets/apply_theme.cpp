#include "app/support/widgets/apply_theme.h"

#include "app/support/theme/system_theme.h"
#include "app/support/theme/theme.h"
#include "app/support/widgets/flat_style.h"

#include <QApplication>
#include <QToolTip>

namespace smscope {
namespace {

QPalette paletteOf(const Theme& theme) {
    QPalette palette(theme.dark ? theme.grid : theme.background, theme.panel);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, theme.tint(theme.mutedText, 0.65));
    }
    palette.setColor(QPalette::Base, theme.background);
    palette.setColor(QPalette::AlternateBase, theme.panel);
    palette.setColor(QPalette::Mid, theme.border);
    palette.setColor(QPalette::PlaceholderText, theme.mutedText);
    palette.setColor(QPalette::Highlight, theme.accent);
    palette.setColor(QPalette::HighlightedText, theme.background);
    palette.setColor(QPalette::Link, theme.accent);
    palette.setColor(QPalette::ToolTipBase, theme.background);
    palette.setColor(QPalette::ToolTipText, theme.text);
    return palette;
}

void useTheme(bool dark) {
    static const Theme* applied = nullptr;
    const Theme& theme = dark ? darkTheme() : lightTheme();
    if (std::exchange(applied, &theme) != &theme) {
        setCurrentTheme(theme);
        QApplication::setPalette(paletteOf(theme));
        QToolTip::setPalette(paletteOf(theme));
    }
}

} // namespace

void applyTheme(ThemeChoice choice) {
    static SystemTheme* const desktop = [] {
        // Made first, so that it sees the desktop's palette before ours replaces it.
        auto* made = new SystemTheme(qApp);
        QApplication::setStyle(makeFlatStyle());
        QApplication::setFont(uiFont());
        QToolTip::setFont(uiFont());
        return made;
    }();
    if (choice == ThemeChoice::system) {
        desktop->follow(useTheme);
        useTheme(desktop->isDark());
    } else {
        desktop->follow(nullptr);
        useTheme(choice == ThemeChoice::dark);
    }
}

} // namespace smscope
