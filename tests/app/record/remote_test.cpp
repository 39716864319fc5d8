#include "core/base/version.h"
#include "core/client/gpu_runner.h"
#include "core/protocol/recording_summary.h"
#include "core/trace/trace_file.h"
#include "tests/app/record/recording_fixture.h"

#include <QRandomGenerator>

#include <csignal>

namespace smscope::test {
namespace {

/// A real sshd on loopback, with keys and a home folder of its own, that greets with two banners.
class OverSsh : public testing::Test {
protected:
    void SetUp() override {
        std::error_code notRoot;
        std::filesystem::create_directory("/run/sshd", notRoot);
        if (!std::filesystem::exists(sshdPath)) {
            GTEST_SKIP() << "Needs OpenSSH's server and client.";
        }
        std::filesystem::create_directory(m_home);
        write_file(m_scratch / "banner", "Authorised users only\n");
        makeKey("host", "");
        makeKey("user", "");
        for (int attempt = 0; attempt < 20 && m_server.state() != QProcess::Running; ++attempt) {
            listenOn(QRandomGenerator::global()->bounded(20'000, 30'000));
        }
        ASSERT_EQ(m_server.state(), QProcess::Running) << m_log;
    }

    void TearDown() override {
        m_server.terminate();
        m_server.waitForFinished();
    }

    void makeKey(const std::string& name, const QString& passphrase) {
        std::filesystem::remove(m_scratch / name);
        ASSERT_EQ(QProcess::execute("ssh-keygen", {"-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f",
                                                   QString::fromStdString(m_scratch / name)}),
                  0);
    }

    void listenOn(int port) {
        const std::string root = m_scratch.path().string();
        write_file(
            m_scratch / "sshd_config",
            fmt::format("ListenAddress 127.0.0.1:{1}\nHostKey {0}/host\nAuthorizedKeysFile {0}/user.pub\n"
                        "StrictModes no\nPidFile none\nPasswordAuthentication no\nPermitUserRC no\nBanner "
                        "{0}/banner\n"
                        "SetEnv HOME={0}/home PATH={0}/home/bin:/usr/bin:/bin SMSCOPE_AGENT_SIMULATE=1\n"
                        "ForceCommand echo Message of the day; eval \"$SSH_ORIGINAL_COMMAND\"\n",
                        root, port));
        write_file(m_scratch / "ssh_config",
                   fmt::format("HostName 127.0.0.1\nPort {1}\nIdentityFile {0}/user\nIdentitiesOnly "
                               "yes\nIdentityAgent none\n"
                               "UserKnownHostsFile {0}/known_hosts\nStrictHostKeyChecking accept-new\n",
                               root, port));
        m_server.setProcessChannelMode(QProcess::MergedChannels);
        m_server.start(sshdPath, {"-D", "-e", "-f", QString::fromStdString(m_scratch / "sshd_config")});
        for (m_log.clear();
             m_log.find("Server listening") == std::string::npos && m_server.waitForReadyRead();) {
            m_log += m_server.readAll().toStdString();
        }
    }

    /// `smscope` as on a laptop, whose own agent's path leads nowhere on the server.
    SmscopeProcess onLaptop(std::vector<std::string> arguments,
                            const std::vector<std::string>& command = {}) {
        arguments.insert(arguments.end(), {"--via", m_via, "-o", m_output});
        return {arguments, command, {"SMSCOPE_AGENT=/absent/smscope-agent"}};
    }

    void install() {
        SmscopeProcess smscope({"agent", "install", "--via", m_via});
        ASSERT_EQ(smscope.finish(), 0) << smscope.errors;
        EXPECT_THAT(smscope.output, mentions(m_home + "/.local/share/smscope"));
    }

    void writeScript(const std::filesystem::path& path, const std::string& body) {
        std::filesystem::create_directories(path.parent_path());
        write_file(path, "#!/bin/sh\n" + body + "\n");
        std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    }

    static constexpr const char* sshdPath = "/usr/sbin/sshd";
    ScratchDirectory m_scratch;
    std::string m_home = m_scratch / "home";
    std::string m_output = m_scratch / "t.smtrace";
    std::string m_via = "ssh -F '" + m_scratch / "ssh_config" + "' gpu";
    QProcess m_server;
    std::string m_log;
};

TEST_F(OverSsh, OffersToInstallAMissingAgentAndThenRuns) {
    SmscopeProcess before = onLaptop({"run"});
    EXPECT_EQ(before.finish(), 1);
    EXPECT_THAT(before.errors, mentions("no smscope-agent", "smscope agent install --via"));
    install();
    SmscopeProcess after = onLaptop({"run", "--grid", "77"});
    ASSERT_EQ(after.finish(), 0) << after.errors;
    EXPECT_EQ(stored_block_count(load_trace(m_output)), 77);
}

TEST_F(OverSsh, NamesBothVersionsOfAMismatchedAgentAndInstallsPastIt) {
    write_file(m_scratch / "hello",
               encode_frame(FrameType::hello, 0, R"({"protocol": 0, "version": "0.0.1"})"));
    writeScript(m_home + "/bin/smscope-agent", "exec cat '" + m_scratch / "hello" + "' -");
    SmscopeProcess before = onLaptop({"run"});
    EXPECT_EQ(before.finish(), 1);
    EXPECT_THAT(before.errors, mentions("0.0.1", std::string(version()), "agent install"));
    install();
    EXPECT_EQ(onLaptop({"run"}).finish(), 0);
}

TEST_F(OverSsh, KeepsTheInstalledAgentWhenAPackageIsWrong) {
    install();
    writeScript(m_scratch / "package/bin/smscope-agent", "echo smscope-agent 0.0.1");
    const std::string tarball = m_scratch / "package.tar.gz";
    QProcess::execute("tar", {"-czf", tarball.c_str(), "-C", m_scratch.path().c_str(), "package"});
    SmscopeProcess smscope({"agent", "install", "--via", m_via, "--from", tarball});
    EXPECT_EQ(smscope.finish(), 1);
    EXPECT_THAT(smscope.errors, mentions("not installed", "0.0.1"));
    EXPECT_EQ(onLaptop({"run"}).finish(), 0);
}

TEST_F(OverSsh, WaitsAtAPromptForLongerThanTheTimeOut) {
    makeKey("user", "open sesame");
    writeScript(m_scratch / "askpass", "sleep 1; echo open sesame");
    SmscopeProcess smscope(
        {"run", "--timeout", "0.2", "--via", m_via, "-o", m_output}, {},
        {"SSH_ASKPASS_REQUIRE=force", QString::fromStdString("SSH_ASKPASS=" + m_scratch / "askpass")});
    EXPECT_EQ(smscope.finish(), 0) << smscope.errors;
}

TEST_F(OverSsh, RepeatsWhyALoginFailed) {
    write_file(m_scratch / "user.pub", "");
    SmscopeProcess smscope = onLaptop({"run"});
    EXPECT_EQ(smscope.finish(), 1);
    EXPECT_THAT(smscope.errors, mentions("No agent answered", "Permission denied"));
}

TEST_F(OverSsh, RecordsInARemoteFolderWithArgumentsIntactAndSurvivesCtrlC) {
    install();
    std::filesystem::create_directory(m_home + "/my work");
    auto command = launchThen(R"(echo "${PWD##*/}<$1><$2>"; exec sleep 100)");
    command.insert(command.begin(), "--");
    command.insert(command.end(), {"a  b", "'\"; $HOME"});
    SmscopeProcess smscope = onLaptop({"record", "--dir", "~/my work"}, command);
    smscope.waitForOutput();
    kill(-smscope.pid(), SIGINT);
    EXPECT_EQ(smscope.finish(), 130) << smscope.errors;
    EXPECT_EQ(smscope.output, "my work<a  b><'\"; $HOME>\n");
    EXPECT_EQ(stored_block_count(load_trace(m_output)), 3);
    EXPECT_FALSE(std::filesystem::exists(m_home + "/" + rescued_recordings_folder));
}

class OverFragileSsh : public OverSsh {
protected:
    OverFragileSsh() {
        m_via = fmt::format(R"(sh -c 'echo $$ > "$0"; exec "$@"' '{}' {})", m_scratch / "pid", m_via);
    }
    void dropLink() { kill(std::stoi(read_file(m_scratch / "pid")), SIGKILL); }
};

TEST_F(OverFragileSsh, KeepsARecordingOnTheServerWhenTheLinkDrops) {
    install();
    auto command = launchThen(waitForInterrupt);
    command.insert(command.begin(), "--");
    SmscopeProcess smscope = onLaptop({"record"}, command);
    smscope.waitForOutput();
    dropLink();
    EXPECT_EQ(smscope.finish(), 1);
    const size_t start = smscope.errors.find(rescued_recordings_folder);
    ASSERT_NE(start, std::string::npos) << smscope.errors;
    const std::string kept =
        m_home + "/" + smscope.errors.substr(start, smscope.errors.find(' ', start) - start);
    ASSERT_TRUE(QTest::qWaitFor([&] { return std::filesystem::exists(kept); }, recordingPatienceMs));
    EXPECT_EQ(stored_block_count(load_trace(kept)), 3);
}

TEST_F(OverFragileSsh, KeepsOneLinkForManyRunsAndConnectsAgainAfterADrop) {
    GpuRunner runner(m_via);
    Scenario scenario{.launches = {Launch{}}};
    const auto blocks = [&](const Progress& progress) {
        return stored_block_count(runner.run(scenario, {}, progress));
    };
    const std::int64_t expected = blocks({});
    const std::string firstLink = read_file(m_scratch / "pid");
    EXPECT_EQ(blocks({}), expected);
    EXPECT_EQ(read_file(m_scratch / "pid"), firstLink);
    dropLink();
    // Whether this run notices the drop before or after it asks is a matter of timing.
    EXPECT_THAT(error_message([&] { blocks({}); }),
                testing::AnyOf("", mentions("was lost", "connects again")));
    EXPECT_EQ(blocks({}), expected);
    EXPECT_NE(read_file(m_scratch / "pid"), firstLink);
}

} // namespace
} // namespace smscope::test
