"""A trace that comes through standard input or a FIFO."""
import json
import os
import resource
import socket
import subprocess

from scan_support import FRAMES, KERNEL
from support import EXAMPLES, ProgramTest, command_line

FILES = [KERNEL, FRAMES, EXAMPLES / "atrace-markers.txt", EXAMPLES / "node-requests.json"]


class Pipes(ProgramTest):
    def piped(self, data, *args, status=0, **options):
        done = subprocess.run(command_line(*args), env=self.env, input=data, capture_output=True, timeout=120, **options)
        self.assertNotRegex(done.stderr, b"Sanitizer|runtime error:")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def start(self, *args, **options):
        process = subprocess.Popen(command_line(*args), env=self.env, stdout=subprocess.PIPE, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def cached(self):
        return [path for path in self.cache.rglob("*") if path.is_file()]

    def test_each_format_reads_as_its_file_does_and_leaves_nothing(self):
        answers = [self.piped(trace.read_bytes(), "dump", "-f", "json", name).stdout for trace in FILES
                   for name in ("-", "/dev/stdin")]
        self.piped(FRAMES.read_bytes(), "state", "--at", "90%", "-")
        self.assertEqual(self.cached(), [])
        self.assertTrue(answers == [self.run_program("dump", "-f", "json", trace).stdout for trace in FILES for _ in "12"])

    def test_a_fifo_whose_writer_comes_later(self):
        os.mkfifo(fifo := self.scratch / "fifo")
        process = self.start("info", "-f", "json", fifo)
        fifo.write_bytes(KERNEL.read_bytes())
        info = json.loads(process.communicate(timeout=120)[0])
        self.assertEqual((info["traces"][0]["path"], info["events"]), (str(fifo), self.objects("info", KERNEL)[0]["events"]))

    def test_process_substitution_and_one_pipe_named_twice(self):
        wanted = self.objects("diff", KERNEL, KERNEL)
        done = subprocess.run(["bash", "-c", '"$0" diff -f json <(cat "$1") <(cat "$1")', *command_line(KERNEL)],
                              env=self.env, capture_output=True, timeout=120, check=True)
        for printed in (done.stdout, self.piped(KERNEL.read_bytes(), "diff", "-f", "json", "-", "-").stdout):
            self.assertEqual([json.loads(line) for line in printed.splitlines()], wanted)

    def test_a_socket(self):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            process = self.start("dump", "-c", "/dev/stdin", stdin=theirs)
            ours.sendall(KERNEL.read_bytes())
        self.assertEqual(process.communicate(timeout=120)[0].decode(), self.output("dump", "-c", KERNEL))

    def test_a_redirected_file_is_not_copied_and_shares_its_index(self):
        wanted = self.objects("info", KERNEL)[0]
        self.env["TRACENAV_UNPACK_MIB"] = "0"
        with open(KERNEL, "rb") as file:
            info = json.loads(self.start("info", "-f", "json", "-", stdin=file).communicate(timeout=120)[0])
        self.assertEqual((info["traces"][0]["path"], info["index"]), ("-", wanted["index"]))

    def test_a_file_is_read_from_where_the_shell_left_it(self):
        (path := self.scratch / "mail").write_bytes(b"Hello\n" + KERNEL.read_bytes())
        with open(path, "rb", buffering=0) as file:
            file.seek(6)
            count = self.start("dump", "-c", "-", stdin=file).communicate(timeout=120)[0]
        self.assertEqual(count.decode(), self.output("dump", "-c", KERNEL))

    def test_messages_name_what_the_user_named(self):
        whole = KERNEL.read_bytes()
        cut = self.piped(whole[:-3000], "dump", "-", status=3)
        self.assertTrue(cut.stdout)
        self.assertRegex(cut.stderr, rb"\A(tracenav: -: [^/]*\n)+\Z")
        self.assertRegex(self.piped(bytes(99), "dump", "-", status=1).stderr, b"^tracenav: -: not a trace")
        self.assertRegex(self.piped(b"", "dump", "-", status=1).stderr, b"^tracenav: -: nothing came")
        self.assertRegex(self.piped(whole, "info", "-").stdout, rb"trace: +-\n")
        self.assertIn(b"no index is kept", self.piped(whole, "index", "-", status=1).stderr)
        merged = self.piped(whole, "dump", "-f", "json", "--shift=-=1s", "-", KERNEL).stdout
        self.assertEqual({json.loads(line)["trace"] for line in merged.splitlines()}, {"-", str(KERNEL)})

    def test_a_terminal_is_not_waited_for(self):
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        process = self.start("dump", "-", stdin=theirs, stderr=subprocess.PIPE)
        self.assertIn(b"standard input is a terminal", process.communicate(timeout=120)[1])

    def test_the_limit_and_a_full_disk(self):
        def shrink():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.assertRegex(self.piped(KERNEL.read_bytes(), "dump", "-", status=1, preexec_fn=shrink).stderr,
                         b"-: there is no room for it in .*XDG_CACHE_HOME")
        self.env["TRACENAV_UNPACK_MIB"] = "1"
        with open("/dev/zero", "rb") as endless:
            process = self.start("dump", "-", stdin=endless, stderr=subprocess.PIPE)
        self.assertRegex(process.communicate(timeout=120)[1], b"-: holds more than the limit of 1 MiB")
        self.assertEqual(self.cached(), [])
