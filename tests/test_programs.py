"""Names and source lines from the traced programs' own files: --sysroot, debug links and build ids."""
import shutil
import struct
import subprocess

from ctf_builder import Trace, string
from uftrace_builder import BASE, SESSION, Recording
from uftrace_support import UftraceTest

BUILD_ID = "ab" + "12" * 19
SOURCE = """int outside(void);
static int hidden(void)
{
	return outside();
}
int shown(void) { return hidden(); }
"""


class ProgramsTest(UftraceTest):
    def setUp(self):
        super().setUp()
        self.root, self.whole = self.scratch / "root", self.scratch / "whole"
        (self.scratch / "demo.c").write_text(SOURCE)
        self.tool("cc", "-g", "-O0", "-shared", "-fPIC", "-nostdlib", f"-Wl,--build-id=0x{BUILD_ID}", "demo.c", "-o", "whole")
        self.hidden = next(int(line.split()[0], 16) for line in self.tool("nm", "whole").splitlines()
                           if line.endswith(" hidden"))
        self.tool("objcopy", "--only-keep-debug", "whole", "demo.debug")
        self.tool("objcopy", "--strip-all", "--add-gnu-debuglink=demo.debug", "whole", "stripped")

    def tool(self, *command):
        return subprocess.run(command, cwd=self.scratch, check=True, stdout=subprocess.PIPE, text=True).stdout

    def install(self, name, path):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.scratch / name, self.root / path)

    def names(self, trace, status=0):
        return [row["name"] for row in self.objects("report", "--sysroot", self.root, trace, status=status) if "bin_info" not in row["name"]]

    def check_debug_files(self, trace, address):
        """The same index is asked throughout, so it has to notice each file that comes or goes."""
        self.install("stripped", "bin/demo")
        for path in ("bin/demo.debug", "bin/.debug/demo.debug", "usr/lib/debug/bin/demo.debug",
                     f"usr/lib/debug/.build-id/ab/{BUILD_ID[2:]}.debug"):
            self.assertEqual(self.names(trace), [address])
            self.install("demo.debug", path)
            self.assertEqual(self.names(trace), ["hidden"], path)
            where = f'file == "{self.scratch.resolve()}/demo.c" && line == 2 && module == "demo"'
            self.assertEqual(self.output("dump", "--count", "--sysroot", self.root, "--where", where, trace), "2\n")
            (self.root / path).unlink()
        (self.root / "bin/demo.debug").write_bytes((self.scratch / "demo.debug").read_bytes() + b"another checksum")
        self.assertEqual(self.names(trace), [address])


class Uftrace(ProgramsTest):
    def recording(self, path="/bin/demo", build_id=BUILD_ID):
        recording = Recording()
        recording.call(BASE + self.hidden + 4)
        recording.files[f"sid-{SESSION}.map"] = (f"{BASE:x}-{BASE + 0x100000:x} r-xp 00000000 00:00 0    {path}"
                                                 + (f" build-id:{build_id}\n" if build_id else "\n"))
        self.address = f"<{BASE + self.hidden + 4:x}>"
        return recording

    def test_debug_files(self):
        trace = self.build(self.recording())
        self.check_debug_files(trace, self.address)

    def test_a_copy_from_before_the_strip(self):
        trace = self.build(self.recording())
        for path in ("bin/demo", "demo"):
            self.install("whole", path)
            self.assertEqual(self.names(trace), ["hidden"])
            (self.root / path).unlink()

    def test_another_build_gives_no_names(self):
        trace = self.build(self.recording(build_id="cd" * 20))
        self.install("whole", "bin/demo")
        self.assertEqual(self.names(trace), [self.address])
        self.assertIn("not the build that was traced", self.errors("report", "--sysroot", self.root, trace, status=0))

    def test_without_a_sysroot_only_a_build_id_vouches_for_a_file(self):
        for build_id in (BUILD_ID, ""):
            recording = self.recording(self.whole, build_id)
            recording.files["whole.sym"] = "# symbols: 0\n"
            self.assertEqual(self.rows(recording), ["hidden();" if build_id else f"{self.address}();"])

    def test_a_path_that_the_recorder_cut_at_a_space(self):
        recording = self.recording("/my", "")
        recording.tasks = [recording.tasks[0].replace("/bin/demo", "/my work/paper")]
        trace = self.build(recording)
        self.assertIn("paper.sym: the file is missing", self.errors("report", trace, status=3))
        self.install("whole", "my work/paper")
        self.assertEqual(self.names(trace), ["hidden"])


class Ctf(ProgramsTest):
    def test_debug_files(self):
        trace = Trace(self.scratch / "trace", {"lttng_ust_statedump:bin_info": "x64 baddr; u64 memsz; string path;",
                                               "lttng_ust_cyg_profile:func_entry": "x64 addr;",
                                               "lttng_ust_cyg_profile:func_exit": "x64 addr;"},
                      context="s32 vpid, vtid;")
        call = struct.pack("<iiQ", 5, 5, BASE + self.hidden)
        trace.write("s", trace.packet([(1, 0, struct.pack("<iiQQ", 5, 5, BASE, 0x100000) + string("/bin/demo")),
                                       (2, 1, call), (3, 2, call)]))
        self.check_debug_files(trace.folder, hex(BASE + self.hidden))
