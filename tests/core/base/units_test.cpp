#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "tests/support/error_message.h"

#include <gtest/gtest.h>

namespace smscope {
namespace {

TEST(Sizes, AreReadAsPeopleWriteThem) {
    for (const char* text : {"49152", "48K", "48k", "48 KiB", " 48 kB ", "49152 bytes", "0.046875M"}) {
        EXPECT_EQ(parse_bytes(text), 49152) << text;
    }
    for (const char* text : {"", "K", "-1", "1.5", "48Q", "nan", "inf", "1e30", "+-0"}) {
        EXPECT_THAT(test::error_message([&] { parse_bytes(text); }), test::mentions("not a size", "48K"))
            << text;
    }
}

TEST(Times, NeedAUnitUnlessTheyAreZero) {
    for (const char* text : {"1500ns", "1.5us", "1.5 µs", "1.5 μs", "0.0015MS", "1.5e-6s"}) {
        EXPECT_DOUBLE_EQ(parse_time_ns(text), 1500) << text;
    }
    EXPECT_EQ(parse_time_ns("0"), 0);
    for (const char* text : {"10", "us", "3 days", "1e308s"}) {
        EXPECT_THAT(test::error_message([&] { parse_time_ns(text); }), test::mentions("not a time", "10us"))
            << text;
    }
}

TEST(Shapes, HaveUpToThreeWholeSizes) {
    EXPECT_EQ(parse_dim3("16X8"), (Dim3{16, 8}));
    EXPECT_EQ(to_string(parse_dim3("8 x 1 x 4")), "8x1x4");
    for (const char* text : {"", "0", "16x", "1x2x3x4", "2.5", "-4", "4294967296"}) {
        EXPECT_THAT(test::error_message([&] { parse_dim3(text); }), test::mentions("not a shape", "16x16"))
            << text;
    }
}

TEST(Shapes, CountXFastestAndSaturate) {
    const Dim3 shape{4, 3, 2};
    EXPECT_EQ(shape.position_of(21), (Dim3{1, 2, 1}));
    EXPECT_EQ(shape.index_of({1, 2, 1}), 21);
    EXPECT_EQ((Dim3{INT32_MAX, INT32_MAX, INT32_MAX}.count()), INT64_MAX);
}

TEST(Formatting, RoundsIntoTheNextUnit) {
    const std::pair<std::string, const char*> cases[] = {{format_ns(999.4), "999 ns"},
                                                         {format_ns(999.6), "1 µs"},
                                                         {format_ns(207'440), "207.4 µs"},
                                                         {format_ns(999'960), "1 ms"},
                                                         {format_ns(-2.5e9), "-2.5 s"},
                                                         {format_count(-123'456), "-123,456"},
                                                         {format_count(1, "block"), "1 block"},
                                                         {format_count(1188, "launch"), "1,188 launches"},
                                                         {format_bytes(44000), "44,000 B"},
                                                         {format_bytes(49152), "48 KiB"},
                                                         {format_bytes(0), "0 B"},
                                                         {format_percent(0.3125), "31%"},
                                                         {format_percent(0.004), "0.4%"}};
    for (const auto& [text, expected] : cases) {
        EXPECT_EQ(text, expected);
    }
}

TEST(Suggestions, OfferOnlyANearWord) {
    const std::vector<std::string> words{"block", "grid", "duration_us"};
    EXPECT_EQ(suggestion("Blok", words), " Did you mean 'block'?");
    EXPECT_EQ(suggestion("duration", words), " Did you mean 'duration_us'?");
    EXPECT_EQ(suggestion("colour", words), "");
}

TEST(JsonText, MayHaveCommentsAndNamesThePlaceOfAnError) {
    EXPECT_EQ(parse_json("// why\n{\"a\": /* one */ 1}", "f")["a"].get<int>(), 1);
    EXPECT_THAT(test::error_message([] { parse_json("{\n\"a\": 1,\n]", "f.json"); }),
                test::mentions("f.json", "line 3"));
    EXPECT_THAT(test::error_message([] { parse_json(std::string(5000, '[') + std::string(5000, ']'), "f"); }),
                test::mentions("nested", "64"));
}

} // namespace
} // namespace smscope
