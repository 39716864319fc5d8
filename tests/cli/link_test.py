"""The link to an agent, behind prefixes that misbehave as real ones do."""

import fcntl
import os
import pty
import select
import shlex
import signal
import struct
import sys
import termios

from harness import LAUNCH, CommandTest

# Runs the rest of its arguments, and puts a line into their output: so many bytes after the first has come.
STRAY_LINE = """
import os, subprocess, sys
mark, distance = sys.argv[1].encode(), int(sys.argv[2])
agent = subprocess.Popen(sys.argv[3:], stdout=subprocess.PIPE)
sent = b""
while piece := os.read(agent.stdout.fileno(), 65536):
    at = (sent + piece).find(mark) + distance - len(sent)
    sent += piece
    if mark in sent and 0 <= at < len(piece):
        piece = piece[:at] + b"You have mail.\\n" + piece[at:]
    sys.stdout.buffer.write(piece)
    sys.stdout.flush()
"""

# Like docker and kubectl, this hangs up on Ctrl+C even if it was started with that ignored.
HANGS_UP_ON_INTERRUPT = """
import signal, subprocess, sys
agent = subprocess.Popen(sys.argv[1:], start_new_session=True)
signal.signal(signal.SIGINT, lambda *_: agent.kill())
agent.wait()
"""

ASKS_ON_THE_TERMINAL = (
    """sh -c 'until [ "$word" = sesame ]; do printf Password: >/dev/tty; read word </dev/tty; done; exec "$@"' sh"""
)
WAITS = ["sh", "-c", '"$0"; echo ready; exec sleep 100', LAUNCH]


def python_prefix(program, *arguments):
    return shlex.join([sys.executable, "-c", program, *map(str, arguments)])


class StrayLines(CommandTest):
    def test_one_inside_a_trace_fails_the_run_and_keeps_the_old_file(self):
        self.write("t.smtrace", "old")
        for offset in [2, 13, 300, 20_000]:
            via = python_prefix(STRAY_LINE, "SMTRC", offset)
            run = ["run", "--grid", 50_000, "--jitter-us", 9, "--via", via, "-o", "t.smtrace"]
            self.assertFails(1, run, "garbled")

    def test_one_inside_a_recording_leaves_it_with_the_agent(self):
        record = ["record", "--via", python_prefix(STRAY_LINE, "SMTRC", 40), "-o", "t.smtrace", "--", LAUNCH]
        self.assertFails(1, record, "garbled", ".cache/smscope/rescued/")
        (rescued,) = (self.folder.parent / ".cache/smscope/rescued").iterdir()
        self.assertEqual(self.blocks_in(rescued), 3)

    def test_a_banner_is_skipped(self):
        self.smscope("run", "--grid", 9, "--via", python_prefix(STRAY_LINE, "", 0), "-o", "t.smtrace")
        self.assertEqual(self.blocks_in("t.smtrace"), 9)


class OtherVersions(CommandTest):
    def test_the_agent_that_the_first_release_installed_is_named_with_the_way_to_update_it(self):
        hello = b'{"protocol":1,"version":"0.1.0"}'
        agent = self.folder.parent / ".local/share/smscope/agent-0.1.0/bin/smscope-agent"
        agent.parent.mkdir(parents=True)
        agent.with_name("hello").write_bytes(b"\x89SMF" + struct.pack("<III", 1, 0, len(hello)) + hello)
        agent.write_text('#!/bin/sh\nexec cat "${0%/*}/hello" -\n')
        agent.chmod(0o755)
        self.environment |= {"PATH": "/usr/bin:/bin", "SMSCOPE_AGENT": "/absent/smscope-agent"}
        ours = self.smscope("--version")[0].split()[1]
        self.assertFails(1, ["devices", "--via", "env"], "0.1.0 (protocol 1)", ours, "agent install --via env")


class Terminal(CommandTest):
    def start_on_terminal(self, *arguments):
        self.terminal, theirs = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        process = self.start(
            *arguments, **streams, start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        )
        os.close(theirs)
        return process

    def answer_to(self, prompt, keys):
        shown = b""
        while prompt not in shown:
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], shown)
            shown += os.read(self.terminal, 4096)
        os.write(self.terminal, keys)

    def test_a_prefix_may_ask_for_a_password_and_ctrl_c_is_ours_again_after_it(self):
        process = self.start_on_terminal("record", "--via", ASKS_ON_THE_TERMINAL, "-o", "t.smtrace", "--", *WAITS)
        self.answer_to(b"Password:", b"sesame\n")
        self.answer_to(b"ready", b"\x03")
        self.assertEqual(process.wait(60), 128 + signal.SIGINT)
        self.assertEqual(self.blocks_in("t.smtrace"), 3)

    def test_ctrl_c_at_the_prompt_cancels(self):
        process = self.start_on_terminal("devices", "--via", ASKS_ON_THE_TERMINAL)
        self.answer_to(b"Password:", b"wrong\n")
        self.answer_to(b"Password:", b"\x03")
        self.answer_to(b"Cancelled.", b"")
        self.assertEqual(process.wait(60), 1)

    def test_ctrl_c_does_not_reach_a_prefix_that_would_hang_up(self):
        via = python_prefix(HANGS_UP_ON_INTERRUPT)
        process = self.start_on_terminal("record", "--via", via, "-o", "t.smtrace", "--", *WAITS)
        self.answer_to(b"ready", b"\x03")
        self.assertEqual(process.wait(60), 128 + signal.SIGINT)
        self.assertEqual(self.blocks_in("t.smtrace"), 3)
