#include "core/base/file.h"
#include "core/base/unfinished_files.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_directory.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace smscope {
namespace {

class ReplacingAFile : public testing::Test {
protected:
    ReplacingAFile() { write_file(path, "old"); }

    void expect_untouched() const {
        EXPECT_EQ(read_file(path), "old");
        EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
    }

    test::ScratchDirectory folder;
    std::string path = folder / "kept.smtrace";
};

TEST_F(ReplacingAFile, ChangesNothingUntilTheCommit) {
    AtomicFile(path).write("abandoned");
    expect_untouched();
    AtomicFile file(path);
    file.write("new");
    EXPECT_EQ(read_file(path), "old");
    file.commit();
    EXPECT_EQ(read_file(path), "new");
}

TEST_F(ReplacingAFile, OnAFullDiskKeepsTheOldOne) {
    // A limit on file size fails a write part way, as a full disk does. The small one fails only when
    // flushed.
    for (const size_t size : {size_t{200}, size_t{1} << 20}) {
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        const rlimit full{100, before.rlim_max};
        const auto handler = std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &full);
        const std::string message = test::error_message([&] { write_file(path, std::string(size, 'x')); });
        setrlimit(RLIMIT_FSIZE, &before);
        std::signal(SIGXFSZ, handler);
        EXPECT_THAT(message, test::mentions("Cannot write", path));
        expect_untouched();
    }
}

TEST_F(ReplacingAFile, InAReadOnlyFolderKeepsTheOldOne) {
    constexpr uid_t nobody = 65534;
    const uid_t user = geteuid();
    if (user == 0 && seteuid(nobody) == 0) {
        ASSERT_EQ(seteuid(user), 0);
    } else if (user == 0) {
        GTEST_SKIP() << "Permissions do not bind root, and there is no other user to become.";
    }
    std::filesystem::permissions(folder.path(), std::filesystem::perms{0555});
    std::filesystem::permissions(path, std::filesystem::perms{0666});
    ASSERT_EQ(seteuid(user == 0 ? nobody : user), 0);
    const std::string message = test::error_message([&] { write_file(path, "new"); });
    ASSERT_EQ(seteuid(user), 0);
    std::filesystem::permissions(folder.path(), std::filesystem::perms::owner_all);
    EXPECT_THAT(message, test::mentions("Cannot write", "Permission denied"));
    expect_untouched();
}

TEST_F(ReplacingAFile, IsRefusedIfItIsWriteProtected) {
    std::filesystem::permissions(path, std::filesystem::perms{0444});
    EXPECT_THAT(test::error_message([&] { write_file(path, "new"); }),
                test::mentions(path, "write-protected"));
    expect_untouched();
}

TEST_F(ReplacingAFile, CanBeTriedWithoutAChange) {
    check_writable(path);
    check_writable(folder / "new.csv");
    expect_untouched();
    EXPECT_THAT(test::error_message([&] { check_writable(folder / "absent/t.csv"); }),
                test::mentions("absent/t.csv", "no folder"));
    EXPECT_THAT(test::error_message([&] { check_writable(folder.path()); }), test::mentions("directory"));
}

TEST_F(ReplacingAFile, LeavesNothingBehindWhenASignalEndsTheProgram) {
    const auto write_until = [&](int signal) {
        std::signal(signal, SIG_DFL);
        handle_requests_to_end();
        AtomicFile file(path);
        file.write("half");
        std::raise(signal);
    };
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
        EXPECT_EXIT(write_until(signal), testing::KilledBySignal(signal), "");
        expect_untouched();
    }
}

TEST_F(ReplacingAFile, KeepsItsPermissionsAndTheLinksToIt) {
    std::filesystem::permissions(path, std::filesystem::perms{0600});
    std::filesystem::create_symlink(path, folder / "link");
    write_file(folder / "link", "new");
    EXPECT_TRUE(std::filesystem::is_symlink(folder / "link"));
    EXPECT_EQ(read_file(path), "new");
    EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms{0600});
}

TEST(ReadingAFile, NamesTheFileAndTheCause) {
    const test::ScratchDirectory folder;
    EXPECT_THAT(test::error_message([&] { read_file(folder / "absent.json"); }),
                test::mentions("absent.json", "No such file"));
    EXPECT_THAT(test::error_message([&] { read_file(folder.path()); }),
                test::mentions("Cannot read", "directory"));
}

TEST(ReadingText, GivesUtf8WhateverTheByteOrderMark) {
    EXPECT_EQ(decode_text("\xEF\xBB\xBFµs"), "µs");
    EXPECT_EQ(decode_text(std::string("\xFF\xFE\xB5\0s\0", 6)), "µs");
    EXPECT_EQ(decode_text(std::string("\xFE\xFF\0\xB5\0s", 6)), "µs");
    EXPECT_THAT(test::error_message([] { decode_text(std::string("\xFF\xFE\0\xDCs\0", 6)); }),
                test::mentions("not valid", "UTF-16"));
}

} // namespace
} // namespace smscope
