"""trace.dat: what is shown of a damaged file, and what is said about it."""
import random
import subprocess

import tracedat_builder as build
from support import EXAMPLES, PROGRAM, ProgramTest
from tracedat_builder import Buffer, Trace


class Damage(ProgramTest):
    def build(self, pages=30, **layout):
        """A file with two CPUs of two ticks a page, and its bytes."""
        self.trace = Trace(**layout)
        self.trace.buffers[0].cpus = {cpu: self.trace.ticks(range(100 + cpu, 100 + 20 * pages, 10), 2) for cpu in (0, 1)}
        return bytearray(self.trace.write(self.scratch / "whole.dat").read_bytes())

    def store(self, data):
        path = self.scratch / "damaged.dat"
        path.write_bytes(data)
        return path

    def survivors(self, data, *messages):
        """Each CPU's tick numbers, with None at a mark of damage."""
        path, found = self.store(data), {}
        errors = self.errors("dump", path, status=3).splitlines()
        self.assertEqual(len(errors), len(messages), errors)
        for message, error in zip(messages, errors):
            self.assertIn(message, error)
        for event in self.objects("dump", path, status=3):
            found.setdefault(event["cpu"], []).append(None if event["kind"] == "lost" else event["fields"].get("n"))
        return found

    def one_page(self, trace, *payloads):
        trace.buffers[0].cpus = {0: trace.pages(enumerate(payloads, 1))}
        return trace.write(self.scratch / "whole.dat").read_bytes()

    def test_a_bad_event_spoils_only_itself(self):
        trace = Trace()
        for bad, message in [(trace.payload("tick", 1, 0)[:8], "a tick event is shorter than its format, at byte "),
                             (trace.payload("note", 1, 5 << 16 | 12, tail=b"abc\0"), "a field of a note event lies outside")]:
            data = self.one_page(trace, trace.payload("tick", 1, 1), bad, trace.payload("tick", 1, 2))
            self.assertEqual(self.survivors(data, message), {0: [1, None, 2]})

    def test_an_event_with_no_format_is_shown_as_bytes(self):
        trace = Trace()
        path = self.store(self.one_page(trace, trace.pack("HHi", 999, 0, 1)))
        self.assertRegex(self.output("dump", path, status=3), r"init-1 .* type_999: +e7 03 00 00 01 00 00 00\n")

    def test_bad_pages_spoil_only_themselves(self):
        for page, offset, fill, missing in [(3, 0, bytes(2 * build.PAGE), range(6, 10)), (0, 0, bytes(16), range(2)),
                                            (3, 8, b"\xff\xff", range(6, 8)), (3, 32, bytes(8), range(7, 8))]:
            data = self.build()
            at = self.trace.places[0][page] + offset
            data[at:at + len(fill)] = fill
            self.assertEqual(self.survivors(data, "page of events is damaged, at byte "),
                             {0: [*range(missing.start), None, *range(missing.stop, 60)], 1: [*range(60)]})

    def test_a_bad_chunk_spoils_only_itself(self):
        for offset in (0, 3, 4, 7, 8, 40):  # its two sizes, its header and its contents
            data = self.build(compression="zlib")
            at = self.trace.places[0][1]
            data[at + offset] ^= 0x55
            self.assertEqual(self.survivors(data, f"a compressed chunk is damaged, at byte {at}"),
                             {0: [*range(20), None, *range(40, 60)], 1: [*range(60)]})

    def test_a_cut_version_6_file(self):
        data = self.build(version=6)
        for more, last in ((0, 10), (5, 10), (40, 11)):
            self.assertEqual(self.survivors(data[:self.trace.places[1][5] + more], "the file ends before its events do"),
                             {0: [*range(60)], 1: [*range(last), None]})

    def test_a_version_6_file_whose_table_was_never_written(self):
        data = self.build(version=6)
        at = data.index(b"flyrecord\0") + 10
        data[at:at + 32] = bytes(32)
        self.assertEqual(self.survivors(data, "table of CPUs is missing"), {0: [*range(60)], 1: [*range(60), None]})

    def test_a_size_that_reaches_into_the_next_cpu(self):
        data = self.build(version=6)
        data[data.index(b"flyrecord\0") + 20] += 1
        self.assertEqual(self.survivors(data, "overlap"), {0: [*range(60)], 1: [*range(60)]})

    def test_version_7_without_its_last_options(self):
        for compression, place in (("none", 20), ("zlib", 2)):
            data = self.build(compression=compression)
            self.assertEqual(self.survivors(data[:self.trace.data_end + 20], "table of CPUs is missing"),
                             {0: [*range(60)], 1: [*range(60)]})
            self.assertEqual(self.survivors(data[:self.trace.places[1][place] + 14], "table of CPUs is missing"),
                             {0: [*range(60)], 1: [*range(40), None]})

    def test_recordings_without_their_last_options(self):
        for whole, cut in ((self.unpack("tracedat/idle-date"), 45060), (EXAMPLES / "sched-wakeup.dat", 57020),
                           (self.unpack("tracedat/clock-tsc2nsec"), -200)):
            self.assertEqual(self.output("dump", self.store(whole.read_bytes()[:cut]), status=3), self.output("dump", whole))

    def test_an_instance_whose_options_were_never_linked(self):
        trace = Trace()
        trace.buffers = [Buffer(cpus={0: trace.ticks([1])}), Buffer("late", cpus={0: trace.ticks([2, 3])})]
        data = bytearray(trace.write(self.scratch / "whole.dat").read_bytes()[:trace.data_end])
        link = data.rindex(trace.pack("Q", trace.data_end))
        data[link:link + 8] = bytes(8)
        self.assertEqual(self.survivors(data, "table of CPUs is missing"), {0: [0, 0, 1, None]})

    def test_options_that_loop(self):
        data = self.build(pages=1)
        data[-8:] = data[24:32]
        self.assertEqual(self.survivors(data, "options are cut or damaged"), {0: [0, 1], 1: [0, 1]})

    def test_a_cut_clock_correction(self):
        data = self.build(pages=1, options=[(build.TIME_SHIFT, Trace().pack("QIII", 7, 0, 1, 2**32 - 1))])
        self.assertEqual(self.survivors(data, "times may be wrong"), {0: [0, 1], 1: [0, 1]})

    def test_files_that_cannot_be_opened(self):
        data = bytes(self.build(pages=1))
        for damaged, message in [(data[:13], "ends within its header"), (data[:200], "before its first event"),
                                 (data.replace(b"tracing7", b"tracing8"), "version 8 is not supported"),
                                 (data.replace(b"none", b"lz77", 1), 'unknown compression "lz77"'),
                                 (data.replace(b"local\0\0\x10", b"local\0\0\0"), "pages cannot be of 0 bytes"),
                                 (self.build(pages=1, version=6)[:900], "event formats are cut or damaged")]:
            self.assertIn(message, self.errors("dump", self.store(damaged), status=1))

    def test_flipped_bits_never_crash(self):
        pick = random.Random(1)
        for layout in (dict(version=6), dict(), dict(compression="zlib")):
            whole = self.build(pages=1, **layout)
            places = [at for at, byte in enumerate(whole) if byte]
            for _ in range(25):
                data = bytearray(whole)
                for at in pick.choices(places, k=6):
                    data[at] ^= 1 << pick.randrange(8)
                done = subprocess.run([PROGRAM, "dump", "--format", "json", self.store(data)], env=self.env,
                                      capture_output=True, timeout=60)
                self.assertIn(done.returncode, (0, 1, 3))
                self.assertNotRegex(done.stderr, b"Sanitizer|runtime error:")
