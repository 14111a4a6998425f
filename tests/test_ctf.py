"""CTF: decoding, against babeltrace2's text of recorded traces and values worked out by hand."""
import hashlib
import random
import re
import shutil

from ctf_builder import Trace, fragments, metadata_packets, one_class, pack, string, structure, write_bare, LTTNG_UST
from support import EXAMPLES, FIXTURES, ProgramTest


class Recordings(ProgramTest):
    def test_text_is_that_of_babeltrace(self):
        for archive in sorted((FIXTURES / "ctf").glob("*.tar.zst")):
            trace = self.unpack("ctf/" + archive.name.split(".")[0])
            for tiny in ({}, {"TRACENAV_SLICE_EVENTS": "7"}):
                with self.subTest(archive.name, **tiny):
                    self.env.pop("TRACENAV_SLICE_EVENTS", None)
                    self.env.update(tiny)
                    text, start = self.run_program("dump", trace).stdout, (trace.parent / "start.txt").read_bytes()
                    self.assertEqual(text[:len(start)], start)
                    self.assertEqual(hashlib.sha256(text).hexdigest(), (trace.parent / "whole.sha256").read_text().strip())

    def test_any_file_of_a_trace_opens_it(self):
        trace = self.unpack("ctf/tsdl-grammar")
        whole = self.output("dump", trace)
        for path in trace.iterdir():
            self.assertEqual(self.output("dump", path), whole)

    def test_typed_fields(self):
        events = self.objects("dump", self.unpack("ctf/ctf2-field-classes"))
        self.assertEqual(events[3]["fields"]["o1"], None)
        self.assertEqual(events[3]["fields"]["rows"][0], {"n": 2, "v": [-9281, -3672]})
        self.assertEqual(events[2]["fields"]["b"], "wide 日🙂")
        self.assertEqual([events[5]["fields"][key] for key in ("node", "on", "s5", "f")], [7, True, -4, 0.25])
        self.assertEqual(events[8]["fields"]["v"], {"x": 1, "y": 2})

    def test_the_sample(self):
        events = self.objects("dump", EXAMPLES / "lttng-threads")
        self.assertEqual([events[0][key] for key in ("task", "cpu", "kind")], ["worker-0-27509", 0, "enter"])
        report = {row["name"]: row["calls"] for row in self.objects("report", EXAMPLES / "lttng-threads")}
        self.assertEqual(report["demo:job"], sum(event["name"] == "demo:job_begin" for event in events))


class Values(ProgramTest):
    def text(self, metadata, stream):
        return self.output("dump", write_bare(self.scratch / "trace", metadata, stream))

    def test_64_bits_across_nine_bytes(self):
        value = 0xFEDCBA9876543211
        for order, stream in (("le", (5 | value << 3).to_bytes(9, "little")),
                              ("be", (5 << 69 | value << 5).to_bytes(9, "big"))):
            fields = " ".join(f"integer {{ size = {size}; align = 1; byte_order = {order}; }} {name};"
                              for name, size in (("a", 3), ("b", 64)))
            self.assertEqual(self.text(one_class(fields), stream), f"e: {{ a = 5, b = {value} }}\n")

    def test_negative_numbers_in_other_bases(self):
        fields = " ".join(f"integer {{ size = 8; signed = 1; base = {base}; }} b{base};" for base in (2, 8, 16))
        self.assertEqual(self.text(one_class(fields), b"\xfe" * 3), "e: { b2 = 0b11111110, b8 = 0776, b16 = 0xFE }\n")

    def test_escapes_at_every_place_in_a_string(self):
        stream = b"".join(b"x" * at + b'"\x1b\x01\xc2\x9b?\0' for at in range(40))
        self.assertEqual(self.text(one_class("string s;"), stream),
                         "".join('e: { s = "' + "x" * at + r'\"\e\x01\xc2\x9b\?" }' + "\n" for at in range(40)))

    def test_text_that_fills_its_array(self):
        self.assertEqual(self.text(one_class("char a[16]; char b[2];"), b"0123456789abcdef'h"),
                         'e: { a = "0123456789abcdef", b = "\\\'h" }\n')

    def test_lengths_from_the_environment_and_the_header(self):
        more = "env { n = 2; }; stream { event.header := struct { u8 count; }; };"
        self.assertEqual(self.text(one_class("char a[env.n]; char b[stream.event.header.count];", more), b"\3abcde\0fg"),
                         'e: { a = "ab", b = "cde" }\ne: { a = "fg", b = "" }\n')

    def test_a_length_in_either_option_of_a_variant(self):
        def text(*path):
            return {"type": "dynamic-length-string", "length-field-location": {"path": list(path)}}

        options = [{"selector-field-ranges": [[0, 0]], "field-class": structure(n="u8", s=text("n"))},
                   {"selector-field-ranges": [[1, 1]], "field-class": structure(x="u8", n="u8", s=text("n"))}]
        variant = {"type": "variant", "selector-field-location": {"path": ["tag"]}, "options": options}
        metadata = fragments({"type": "event-record-class", "name": "e",
                              "payload-field-class": structure(tag="u8", v=variant, t=text("v", "n"))})
        self.assertEqual(self.text(metadata, b"\0\1ab\1\7\2cdef"),
                         'e: { tag = 0, v = { { n = 1, s = "a" } }, t = "b" }\n'
                         'e: { tag = 1, v = { { x = 7, n = 2, s = "cd" } }, t = "ef" }\n')

    def test_forms_of_the_metadata_file(self):
        text = one_class("u8 a;")
        for metadata in (metadata_packets(text, 7), metadata_packets(text, 50, ">"),
                         "\ufeff" + text.replace("\n", "\r\n")):
            self.assertEqual(self.text(metadata, b"\7"), "e: { a = 7 }\n")

    def test_a_negative_clock_offset(self):
        more = ("clock { name = c; freq = 1000; offset_s = -1; offset = -500; };"
                "stream { event.header := struct { u16 timestamp; }; };")
        self.assertEqual(self.text(one_class("", more), pack("HH", 250, 2000)),
                         "[-1.250000000] e: { }\n[0.500000000] e: { }\n")

    def test_a_context_field_gives_way_to_the_payload(self):
        trace = Trace(self.scratch / "trace", {"e": "u8 tid;"}, context="s32 tid;")
        trace.write("s", trace.packet([(1, "e", pack("iB", 40, 7))]))
        event = self.objects("dump", trace.folder)[0]
        self.assertEqual((event["tid"], event["fields"]), (40, {"cpu_id": 0, "context_tid": 40, "tid": 7}))

    def test_an_event_larger_than_any_read(self):
        trace = Trace(self.scratch / "trace", {"e": "string s;"})
        trace.write("s", trace.packet([(1, "e", string("a" * 3_000_000)), (2, "e", string("b"))]))
        self.assertEqual([len(event["fields"]["s"]) for event in self.objects("dump", trace.folder)], [3_000_000, 1])


class Patterns(ProgramTest):
    """A class whose text cannot hold a pattern's literal is ruled out, which must change no answer."""

    def check(self, trace, pieces):
        events = self.objects("dump", trace)
        for piece in pieces:
            with self.subTest(piece):
                count = sum(piece in event["text"] or piece in event["task"] for event in events)
                self.assertTrue(count)
                self.assertEqual(self.output("dump", "--count", "--grep", re.escape(piece), trace), f"{count}\n")

    def test_any_piece_of_any_class(self):
        chance = random.Random(1)
        for name in ("tsdl-grammar", "ctf2-field-classes", "ust-fields", "barectf-bits-be"):
            trace = self.unpack("ctf/" + name)
            texts = list({event["name"]: event["text"] for event in self.objects("dump", trace)}.values())
            self.check(trace, {text[chance.randrange(len(text)):][:chance.randrange(2, 24)]
                               for text in chance.choices(texts, k=40)})

    def test_strings_and_labels_that_look_like_other_text(self):
        trace = Trace(self.scratch / "trace", {"s": "string s;", "path": "string path;",
                                               "label": r'enum : u8 { "a\"\tq" } e;',
                                               "real": "floating_point { exp_dig = 8; mant_dig = 24; } r[3];"},
                      context="s32 vtid; char procname[17];")
        context = pack("i17s", 7, 'path = "/')
        trace.write("s", trace.packet([(1, "s", context + string("path = ")), (2, "s", context + string('x"y\u212a')),
                                       (3, "path", context + string("/api")), (4, "label", context + b"\0"),
                                       (5, "label", context + b"\1"),
                                       (6, "real", context + pack("3f", -1e30, float("inf"), float("nan")))]))
        self.check(trace.folder, ['path = "/api', 'path = " }', r'path = \"/" }, {', r'x\"y', '"y', r'( "a\"\tq" : c',
                                  "( <unknown> :", "= -1e+30, [1] = inf, [2] = nan ] }", "0 }, { vtid = 7, p"])
        self.assertEqual(self.output("dump", "--count", "-i", "--grep", r'S = "X\\"YK"', trace.folder), "1\n")


class Streams(ProgramTest):
    def trace(self, name="trace", **options):
        return Trace(self.scratch / name, {"e": "u32 n;"}, **options)

    def packet(self, trace, times, **options):
        return trace.packet([(time, "e", pack("I", time)) for time in times], **options)

    def numbers(self, *args):
        return [event["fields"].get("n", event["text"]) for event in self.objects("dump", *args)]

    def test_files_whose_packets_interleave_and_repeat(self):
        trace = self.trace()
        packets = [self.packet(trace, [10 * i, 10 * i + 1], sequence=i) for i in range(5)]
        trace.write("z", packets[0], packets[1], packets[3])
        trace.write("a", packets[1], packets[2])
        trace.write("m", packets[3], packets[4])
        self.assertEqual(self.numbers(trace.folder), [0, 1, 10, 11, 20, 21, 30, 31, 40, 41])

    def test_ties_go_by_uuid_then_stream(self):
        for name, uuid in (("a", 2), ("b", 1)):
            trace = self.trace("all/" + name, uuid=uuid)
            for file, cpu in (("x", 1), ("y", 0)):
                trace.write(file, trace.packet([(5, "e", pack("I", 10 * uuid + cpu))], cpu=cpu))
        self.assertEqual(self.numbers(self.scratch / "all"), [10, 11, 20, 21])

    def test_links_to_traces_count_once(self):
        trace = self.trace()
        trace.write("s", self.packet(trace, [1]))
        (self.scratch / "links").mkdir()
        for name, target in (("one", trace.folder), ("two", trace.folder), ("loop", self.scratch / "links")):
            (self.scratch / "links" / name).symlink_to(target)
        self.assertEqual(self.numbers(self.scratch / "links"), [1])

    def test_time_that_goes_backwards(self):
        trace = self.trace()
        trace.write("s", self.packet(trace, [5, 9, 7]), self.packet(trace, [3, 12], sequence=1))
        self.assertEqual(self.numbers(trace.folder), [5, 9, 7, 3, 12])

    def test_losses(self):
        trace = self.trace(env=LTTNG_UST)
        trace.write("s", self.packet(trace, [1]), self.packet(trace, [2], sequence=1, discarded=5),
                    self.packet(trace, [3], sequence=4, discarded=5))
        self.assertEqual(self.numbers(trace.folder), [1, 2, "lost: 5 discarded events", "lost: 2 packets", 3])
        done = self.run_program("dump", trace.folder)
        self.assertEqual(len(done.stdout.splitlines()), 3)
        self.assertIn(b"discarded events", done.stderr)
        self.assertIn(b"lost packets", done.stderr)
        self.assertRegex(self.output("info", trace.folder), r"(?is)discarded.events\W+5\n.*lost.packets\W+2\n")

    def test_jumps_with_a_right_a_wrong_and_no_packet_index(self):
        trace = self.trace(env=LTTNG_UST)
        packets = [self.packet(trace, range(1000 * i, 1000 * i + 90) if i % 7 and i < 90 else [], begin=1000 * i,
                               sequence=i, discarded=i // 3) for i in range(100)]
        trace.write("s", *packets)
        events = self.objects("dump", trace.folder)
        for errors in (None, {}, {"time_error": 5000}, {"offset_error": 3}):
            if errors is not None:
                trace.write_index("s", packets, **errors)
            for time in (1000, 3050, 6500, 45000, 45089, 89089):
                shutil.rmtree(self.cache, ignore_errors=True)
                position = f"100.{time:09}"
                self.assertEqual(self.objects("dump", "--from", position, "--limit", 4, trace.folder),
                                 [event for event in events if event["time"] >= position][:4])
                shutil.rmtree(self.cache, ignore_errors=True)
                first = next(event for event in events if event["time"] >= position and event["kind"] != "lost")
                self.assertIn(first["text"], self.output("dump", "--from", position, "--limit", 4, trace.folder))
