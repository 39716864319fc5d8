#include "app/support/theme/theme.h"

#include <QFontDatabase>

#include <algorithm>
#include <array>

// Outside any namespace, as Qt requires. A static library's resources are otherwise dropped by the linker.
static void linkFontResources() {
    Q_INIT_RESOURCE(fonts);
}

namespace smscope {
namespace {

const Theme* appliedTheme = nullptr;

QColor mixColors(const QColor& from, const QColor& to, double share) {
    const auto mix = [&](int a, int b) { return qRound(a + (b - a) * share); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

} // namespace

QColor Theme::tint(const QColor& color, double strength) const {
    return mixColors(background, color, strength);
}

QColor Theme::rampColor(double fraction) const {
    // Through blue, teal and green to yellow, after viridis; a dark theme starts clear of its background.
    static constexpr std::array<QRgb, 5> stops{0x45307d, 0x33648d, 0x21958b, 0x62c462, 0xe8d826};
    fraction = std::clamp(fraction, 0.0, 1.0);
    if (greyscale) {
        return mixColors(QColor(0x202020), QColor(0xd8d8d8), fraction);
    }
    const double place = (dark ? 0.1 + 0.9 * fraction : fraction) * (stops.size() - 1);
    const size_t stop = std::min(static_cast<size_t>(place), stops.size() - 2);
    return mixColors(stops[stop], stops[stop + 1], place - static_cast<double>(stop));
}

QColor Theme::sourceColor(Source source) const {
    if (source == Source::estimated) {
        return warning;
    }
    return source == Source::measured ? good : accent;
}

// The series follow Okabe and Ito's hues, with the yellow darkened to show on white.

const Theme& lightTheme() {
    static const Theme theme{
        .background = 0xffffffU,
        .panel = 0xf4f5f7U,
        .border = 0xd5d9e0U,
        .grid = 0xe9ebefU,
        .text = 0x1c222bU,
        .mutedText = 0x5f6977U,
        .accent = 0x2b6cbfU,
        .warning = 0xb85c00U,
        .error = 0xc22f2fU,
        .good = 0x1a7338U,
        .neutral = 0xa9b1bdU,
        .series = {0x2b6cbfU, 0xe69f00U, 0x009e73U, 0xcc79a7U, 0x56b4e9U, 0xd55e00U, 0x5b4a9eU, 0x9a9433U}};
    return theme;
}

const Theme& darkTheme() {
    static const Theme theme{
        .dark = true,
        .background = 0x15181dU,
        .panel = 0x1e2229U,
        .border = 0x3a414cU,
        .grid = 0x282d36U,
        .text = 0xe4e8eeU,
        .mutedText = 0x9aa4b2U,
        .accent = 0x63a2f0U,
        .warning = 0xf2a24cU,
        .error = 0xf47c7cU,
        .good = 0x62cb88U,
        .neutral = 0x667080U,
        .series = {0x4f92e6U, 0xe9ab28U, 0x22b48cU, 0xd98bb6U, 0x8fd3f7U, 0xe8772eU, 0x9c8be0U, 0xd6cf5cU}};
    return theme;
}

const Theme& greyscaleTheme() {
    static const Theme theme{.greyscale = true,
                             .background = 0xffffffU,
                             .panel = 0xf4f4f4U,
                             .border = 0xc8c8c8U,
                             .grid = 0xe8e8e8U,
                             .text = 0x000000U,
                             .mutedText = 0x484848U,
                             .accent = 0x303030U,
                             .warning = 0x000000U,
                             .error = 0x000000U,
                             .good = 0x202020U,
                             .neutral = 0xb0b0b0U,
                             .series = {0x505050U, 0xb8b8b8U, 0x141414U, 0x858585U}};
    return theme;
}

void setCurrentTheme(const Theme& theme) {
    appliedTheme = &theme;
}

const Theme& currentTheme() {
    return appliedTheme != nullptr ? *appliedTheme : lightTheme();
}

QFont uiFont(int pixelSize, QFont::Weight weight) {
    static const QString family = [] {
        linkFontResources();
        QFontDatabase::addApplicationFont(QStringLiteral(":/fonts/Inter-SemiBold.otf"));
        const int id = QFontDatabase::addApplicationFont(QStringLiteral(":/fonts/Inter-Regular.otf"));
        return QFontDatabase::applicationFontFamilies(id).value(0, QStringLiteral("Inter"));
    }();
    QFont font(family);
    font.setPixelSize(std::max(pixelSize, 1));
    font.setWeight(weight);
    // Unhinted advances are the same at every scale and in every format, so one layout serves all.
    font.setHintingPreference(QFont::PreferVerticalHinting);
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    return font;
}

} // namespace smscope
