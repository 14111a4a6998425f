"""CTF as small devices write it: dumped rings, serial captures, odd clocks and hand-made metadata."""
from ctf_builder import TYPES, Trace, pack, write_bare
from support import ProgramTest

BARE = TYPES + """trace { byte_order = le; };
stream { event.header := struct { u32 timestamp; u8 id; }; };
event { name = sample; id = 0x29; fields := struct { u32 value; }; };
event { name = isr_enter; id = 1; }; event { name = isr_exit; id = 2; };
event { name = isr_exit_to_scheduler; id = 3; };
"""


def samples(numbers):
    return b"".join(pack("IBI", 1000 * number, 0x29, number) for number in numbers)


class EmbeddedTest(ProgramTest):
    def values(self, folder, status=0):
        """Each event's value, which must fit its time; None for a gap."""
        events = self.objects("dump", folder, status=status)
        for event in events:
            if event["kind"] != "lost":
                self.assertEqual(event["time"], f"0.{1000 * event['fields']['value']:09}")
        return [event["fields"].get("value") for event in events]


class NoPackets(EmbeddedTest):
    def test_text_before_the_first_event(self):
        # The second banner starts as a sound event would.
        for number, banner in enumerate((b"*** Booting Zephyr OS ***\r\n", b"boot) at 115200 baud\n")):
            folder = write_bare(self.scratch / str(number), BARE, banner + samples(range(1, 40)))
            self.assertEqual(self.values(folder, status=3), [None, *range(1, 40)])
            self.assertIn("at byte 0", self.errors("dump", folder, status=3))

    def test_decoding_resumes_after_each_unknown_event(self):
        unknown = pack("IB", 20500, 0x77)
        stream = samples(range(1, 21)) + unknown + samples(range(21, 41)) + unknown + b"abc" + samples(range(41, 45))
        for slice_events in ("4096", "3"):
            self.env["TRACENAV_SLICE_EVENTS"] = slice_events
            self.assertEqual(self.values(write_bare(self.scratch / "trace", BARE, stream), status=3),
                             [*range(1, 21), None, *range(21, 41), None, *range(41, 45)])

    def test_no_events_are_made_of_noise(self):
        noise = bytes(number * number % 251 for number in range(7, 5000))
        folder = write_bare(self.scratch / "trace", BARE, samples(range(1, 4)) + pack("IB", 4000, 0x77) + noise)
        self.assertEqual(self.values(folder, status=3), [1, 2, 3, None])

    def test_interrupts_nest_and_may_exit_to_the_scheduler(self):
        stream = b"".join(pack("IB", *event) for event in ((10, 1), (11, 1), (13, 2), (15, 3), (20, 1), (27, 3)))
        events = self.objects("dump", write_bare(self.scratch / "trace", BARE, stream))
        self.assertEqual([(event["function"], event["duration_ns"]) for event in events if event["kind"] == "exit"],
                         [("isr", 2), ("isr", 5), ("isr", 7)])


class Clocks(EmbeddedTest):
    def ring(self, *starts):
        trace = Trace(self.scratch / "trace", {"e": ""})
        trace.write("s", *(trace.packet([(start, 0, b""), (start + 5, 0, b"")]) for start in starts))
        return trace.folder

    def test_a_dumped_ring_is_read_from_its_oldest_packet(self):
        for turn in range(5):
            starts = [10, 20, 30, 40, 50]
            folder = self.ring(*starts[turn:], *starts[:turn])
            self.assertEqual([event["time"] for event in self.objects("dump", folder)],
                             [f"100.{time:09}" for time in range(10, 60, 5)])
            self.assertEqual(self.objects("dump", "--from", "100.000000021", folder)[0]["time"], "100.000000025")
            self.assertEqual(self.errors("dump", folder, status=0), "")

    def test_a_clock_that_restarts_is_reported(self):
        self.assertIn("the clock goes back", self.errors("dump", self.ring(20, 30, 10, 40), status=0))
        folder = write_bare(self.scratch / "bare", BARE.replace("u32 timestamp", "u64 timestamp"),
                            pack("QBQB", 900, 1, 5, 2))
        self.assertIn("the clock goes back", self.errors("dump", folder, status=0))

    def test_an_offset_that_does_not_fit_is_left_out(self):
        metadata = self.ring(10) / "metadata"
        metadata.write_text(metadata.read_text().replace("offset_s = 100", "offset_s = 1700000000123456789"))
        self.assertEqual(self.objects("dump", metadata)[0]["time"], "0.000000010")
        self.assertIn("the offset of the clock 'monotonic'", self.errors("dump", metadata, status=0))


class Metadata(EmbeddedTest):
    def test_an_id_declared_twice_costs_only_its_own_events(self):
        stream = samples(range(1, 10)) + pack("IB", 9500, 2) + samples(range(10, 20))
        folder = write_bare(self.scratch / "trace", BARE + "event { name = other; id = 2; };", stream)
        self.assertEqual(self.values(folder, status=3), [*range(1, 10), None, *range(10, 20)])
        self.assertIn("the event id 2 is declared twice", self.errors("dump", folder, status=3))

    def test_a_hexadecimal_escape_has_up_to_three_digits(self):
        folder = write_bare(self.scratch / "trace", BARE.replace("sample", r'"\x023 \x41b"'), samples([1]))
        self.assertEqual(self.objects("dump", folder)[0]["name"], "# Ab")
