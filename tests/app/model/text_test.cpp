#include "app/support/text.h"

#include <gtest/gtest.h>

namespace smscope::test {
namespace {

TEST(DisplayText, IsOneLineWithoutControlsOrDirectionMarks) {
    const std::string rightToLeft{'\xe2', '\x80', '\xae'};
    EXPECT_EQ(plainText("a\nb\x1b[2J" + rightToLeft + "µ"), "a b [2J µ");
}

TEST(DisplayText, KeepsTheLinesOfAMessage) {
    EXPECT_EQ(plainLines("k.cu(3):\terror\nsecond"), "k.cu(3): error\nsecond");
}

TEST(DisplayText, CutsAHugeNameAndShowsThatItDid) {
    EXPECT_EQ(plainText(std::string(100'000, 'k')), QString(2000, 'k') + "…");
}

TEST(DisplayText, IsNoMarkupInATooltipOrAMenu) {
    EXPECT_EQ(plainToolTip("f<b>"), "<p>f&lt;b&gt;</p>");
    EXPECT_EQ(menuText("a&b"), "a&&b");
}

} // namespace
} // namespace smscope::test
