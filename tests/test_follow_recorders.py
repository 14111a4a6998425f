"""Follows real recorders while they run. The traced program does a round of work for each line of its input."""
import os
import shlex
import shutil
import subprocess
import unittest

from growth_support import FollowTest, wait_until

PROGRAM = r"""
#include <pthread.h>
#include <stdio.h>
#ifdef WITH_LTTNG
#include <errno.h>
#include <lttng/tracef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/* The tracer would also register with the machine's own daemon. */
int connect(int descriptor, const struct sockaddr *address, socklen_t size)
{
    const char *home = getenv("LTTNG_HOME");

    if (address->sa_family == AF_UNIX && !strncmp(((const struct sockaddr_un *)address)->sun_path, home, strlen(home)))
        return syscall(SYS_connect, descriptor, address, size);
    errno = ENOENT;
    return -1;
}
#else
#define tracef(...) (void)0
#endif

int step(int number) { tracef("step %d", number); return number + 1; }
void *work(void *unused) { for (int number = 0; number < 3000;) number = step(number); return unused; }

int main(void)
{
    for (char line[8]; fgets(line, sizeof(line), stdin); fflush(stdout)) {
        pthread_t thread;

        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
        work(NULL);
        puts("done");
    }
}
"""


class RecorderTest(FollowTest):
    def setUp(self):
        super().setUp()
        self.env["TRACENAV_SLICE_EVENTS"] = "200"

    def compile(self, *flags):
        subprocess.run([*shlex.split(os.environ.get("CC", "cc")), "-O0", "-pthread", "-Wl,--build-id", "-o",
                        self.scratch / "program", self.written("program.c", PROGRAM), *flags], check=True)
        return self.scratch / "program"

    def launch(self, *command, **options):
        process = subprocess.Popen(command, env=self.env, cwd=self.scratch, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.terminate)
        return process

    def do_round(self, program):
        program.stdin.write(b"\n")
        program.stdin.flush()
        self.assertEqual(program.stdout.readline(), b"done\n")

    def finish(self, follower, trace):
        """The follower has printed every event once, and the index that it leaves answers as a new one."""
        wanted = self.answer(self.scratch / "other", "dump", "-f", "json", trace)[1].splitlines()
        follower.wait_for_lines(len(wanted))
        self.assertEqual(len(follower.lines()), len(wanted))
        follower.stop()
        self.assertRegex(follower.errors(), "^(tracenav: (some events were written late|waiting for more|.*metadata: still empty).*\n)*$")
        reused = self.assert_as_fresh(trace)
        self.assert_same_events(follower.events(), self.objects("dump", trace), ("time", "tid", "kind"))
        return reused


@unittest.skipUnless(shutil.which("uftrace"), "uftrace is not installed")
class Uftrace(RecorderTest):
    def test_a_running_recording(self):
        trace = self.scratch / "uftrace.data"
        program = self.launch("uftrace", "record", "--no-libcall", "-A", "step@arg1", "-d", trace, self.compile("-pg"))
        self.do_round(program)
        follower = self.follow("-f", "json", trace)
        for rounds in (1, 2):
            # A thread's last buffer is written when it ends, so only the first thread's calls may be missing.
            wait_until(lambda rounds=rounds: sum('"name":"work"' in text for text in follower.lines()) >= 2 * rounds)
            self.do_round(program)
        self.assertFalse((trace / "info").exists())
        program.stdin.close()
        self.assertEqual(program.wait(120), 0)
        self.finish(follower, trace)


@unittest.skipUnless(shutil.which("lttng-sessiond"), "LTTng is not installed")
class Lttng(RecorderTest):
    def setUp(self):
        super().setUp()
        self.env.update(HOME=str(self.scratch), LTTNG_HOME=str(self.scratch), LTTNG_UST_REGISTER_TIMEOUT="60000")
        # Root's daemon ignores LTTNG_HOME, and would be the whole machine's.
        self.user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        self.scratch.chmod(0o777)
        self.launch("lttng-sessiond", "--no-kernel", "--quiet", **self.user)
        wait_until(lambda: self.lttng("list", check=False) == 0)

    def lttng(self, *args, check=True):
        return subprocess.run(["lttng", "--no-sessiond", *map(str, args)], env=self.env, cwd=self.scratch, check=check,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=120, **self.user).returncode

    def test_a_running_session_that_rotates(self):
        trace, binary = self.scratch / "session", self.compile("-DWITH_LTTNG", "-llttng-ust")
        self.lttng("create", "followed", "--output", trace)
        self.lttng("enable-channel", "-u", "--subbuf-size=64k", "--num-subbuf=32", "--switch-timer=100000", "calls")
        self.lttng("enable-channel", "-u", "--switch-timer=100000", "metadata")
        self.lttng("enable-event", "-u", "-c", "calls", "lttng_ust_tracef:*")
        self.lttng("add-context", "-u", "-t", "vtid")
        self.lttng("start")
        follower, program = self.follow("-f", "json", trace), self.launch(binary, **self.user)
        for rounds in (1, 2, 3):
            self.do_round(program)
            follower.wait_for_lines(6000 * rounds)
            if rounds < 3:
                self.lttng("rotate")
        program.stdin.close()
        self.assertEqual(program.wait(120), 0)
        self.lttng("destroy")
        self.assertEqual(len(list((trace / "archives").iterdir())), 3)
        self.assertGreater(self.finish(follower, trace), 0.5)
