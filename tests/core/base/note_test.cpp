#include "core/base/json.h"
#include "core/base/note_table.h"
#include "core/base/text.h"
#include "tests/support/error_message.h"

#include <set>

namespace smscope {
namespace {

TEST(Note, IsWordedFromItsValues) {
    const Note note{NoteCode::carveout_is_a_hint, {25, 102'400, 1200}};
    EXPECT_THAT(worded(note, Voice::plain), test::mentions("of 25%", "with 100 KiB", "fit 1,200 blocks."));
    EXPECT_EQ(worded(Note{NoteCode::distorted, {2.04, 207'400}}, Voice::plain),
              "Distorted: recording made it 2.0 times as slow as its 207.4 µs untouched.");
}

TEST(Note, NamesAFlagOnlyOnTheCommandLine) {
    const Note note{NoteCode::architecture_unknown, {"mi300x"}};
    EXPECT_THAT(worded(note, Voice::command_line), testing::EndsWith("as in --device mi300x."));
    EXPECT_THAT(worded(note, Voice::plain), testing::EndsWith("is unknown. Name the device."));
    EXPECT_THAT(dump_json(note), testing::Not(test::mentions("--")));
}

TEST(Note, KeepsBracesInAValueAsText) {
    EXPECT_EQ(worded(Note{NoteCode::saved_text, {"{0} {:count}"}}, Voice::plain), "{0} {:count}");
}

TEST(Note, ComesBackFromJsonAsItWas) {
    const Note note{NoteCode::scratch_pool, {1056, 16.5, 2048.25}};
    EXPECT_EQ(Json(note).get<Note>(), note);
}

TEST(Note, KeepsTheSentenceOfOneThatThisVersionCannotWord) {
    const Note expected{NoteCode::saved_text, {"As it was said."}};
    for (const char* saved :
         {R"("As it was said.")", R"({"code": "from_the_future", "text": "As it was said."})",
          R"({"code": "blocks_dropped", "text": "As it was said."})",
          R"({"code": "blocks_dropped", "values": ["x"], "text": "As it was said."})"}) {
        EXPECT_EQ(parse_json(saved, "A note").get<Note>(), expected) << saved;
    }
}

TEST(Note, EveryCodeHasOneRowWhoseSentenceCanBeWorded) {
    std::set<size_t> codes;
    for (const NoteKind& kind : note_kinds()) {
        codes.insert(static_cast<size_t>(kind.code));
        const Note note{kind.code, std::vector<NoteValue>(8, 3)};
        EXPECT_THAT(worded(note, Voice::plain), testing::Not(test::mentions("{"))) << kind.name;
    }
    EXPECT_EQ(codes.size(), note_kinds().size());
    EXPECT_EQ(*codes.rbegin() + 1, codes.size());
}

TEST(Error, KeepsItsRemedyWhenItIsGivenAPlace) {
    const Error error(ErrorKind::timeout, "Too slow.", {Remedy::Action::raise_timeout});
    EXPECT_EQ(worded(error.within("k0"), Voice::command_line),
              "k0: Too slow. Shorten them, or raise --timeout.");
}

TEST(Printable, LeavesNothingThatCommandsATerminalOrReordersText) {
    EXPECT_EQ(printable("a\x1b[2Jb\xc2\x9b"
                        "c\nd"),
              "a [2Jb c d");
    // NOLINTNEXTLINE(misc-misleading-bidirectional): that is what is tested.
    EXPECT_EQ(printable("left\u202eright"), "left right");
    EXPECT_EQ(printable("raw\x9b"), "raw\ufffd");
    EXPECT_EQ(printable("µs 核 ✓"), "µs 核 ✓");
    EXPECT_EQ(printable_lines("one\r\ntwo"), "one \ntwo");
}

} // namespace
} // namespace smscope
