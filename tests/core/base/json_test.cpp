#include "core/base/json.h"
#include "tests/support/error_message.h"

#include <gtest/gtest.h>

namespace smscope {
namespace {

TEST(TypedJson, MayEndAListOrAnObjectWithAComma) {
    const Json clean = Json::parse(R"({"a": [1, 2], "b": {"c": null}})");
    EXPECT_EQ(parse_json(R"({"a": [1, 2,], "b": {"c": null,},})", "f"), clean);
    EXPECT_EQ(parse_json("{\"a\": [1, 2, // \"3,\r\n], \"b\": {\"c\": null, /* ,] */ }}", "f"), clean);
}

TEST(TypedJson, KeepsTheCommasInsideItsStrings) {
    EXPECT_EQ(parse_json(R"(["a,]", "\",}", "\\", "// ,]",])", "f"), Json({"a,]", "\",}", "\\", "// ,]"}));
}

TEST(TypedJson, StillNamesThePlaceOfAMistake) {
    const auto error_in = [](const char* text) {
        return test::error_message([&] { parse_json(text, "f.json"); });
    };
    EXPECT_THAT(error_in("{\"a\": [1,],\n \"b\" 2}"), test::mentions("f.json", "line 2, column 6"));
    EXPECT_THAT(error_in("[1,,]"), test::mentions("line 1"));
    EXPECT_THAT(error_in("[1, /* never closed"), test::mentions("comment"));
    EXPECT_THAT(error_in("[\"never closed\\"), test::mentions("line 1"));
    EXPECT_EQ(error_in(" \n"), "f.json is empty.");
}

} // namespace
} // namespace smscope
