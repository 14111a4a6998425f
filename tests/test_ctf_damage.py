"""CTF: damaged, hostile and unsupported input."""
import os

from ctf_builder import (HEAD_BYTES, LTTNG_UST, TYPES, Trace, fragments, metadata_packets, one_class, pack, structure,
                         write_bare)
from support import ProgramTest

EVENT_BYTES = 14


class Streams(ProgramTest):
    def setUp(self):
        super().setUp()
        self.trace = Trace(self.scratch / "trace", {"e": "u32 n;", "list": "u32 n; u64 items[n];"}, LTTNG_UST)
        self.packets = [self.trace.packet([(n, "e", pack("I", n)) for n in range(10 * i, 10 * i + 3)], sequence=i)
                        for i in range(3)]
        self.size = len(self.packets[0])

    def patch(self, offset, data):
        whole = b"".join(self.packets)
        self.trace.write("s", whole[:offset] + data + whole[offset + len(data):])

    def check(self, numbers, message):
        events = self.objects("dump", self.trace.folder, status=3)
        self.assertEqual([event.get("fields", {}).get("n") for event in events], numbers)
        self.assertEqual(self.errors("dump", self.trace.folder, status=3), f"tracenav: {self.trace.folder}/{message}\n")

    def test_a_cut_event(self):
        end = 2 * self.size + HEAD_BYTES + EVENT_BYTES
        self.trace.write("s", b"".join(self.packets)[:end + 3])
        self.check([0, 1, 2, 10, 11, 12, 20, None], f"s: the file ends inside a packet, at byte {end}")

    def test_cut_padding(self):
        self.trace.write("s", self.packets[0][:-1])
        self.check([0, 1, 2, None], f"s: the file ends inside a packet, at byte {self.size - 1}")

    def test_a_cut_packet_header(self):
        self.trace.write("s", self.packets[0], self.packets[1][:20])
        self.check([0, 1, 2, None], f"s: the file ends inside a packet's header, at byte {self.size}")

    def test_an_unknown_id_costs_the_rest_of_its_packet(self):
        at = self.size + HEAD_BYTES + EVENT_BYTES
        self.patch(at, pack("H", 99))
        self.check([0, 1, 2, 10, None, 20, 21, 22], f"s: the event id 99 is not in the metadata, at byte {at}")

    def test_a_length_beyond_the_packet(self):
        self.patch(HEAD_BYTES, pack("HQI", 1, 0, 0xFFFFFFFF))
        self.check([None, 10, 11, 12, 20, 21, 22], f"s: an event runs past the end of its packet, at byte {HEAD_BYTES}")

    def test_a_time_beyond_the_packet(self):
        self.patch(HEAD_BYTES + 2, pack("Q", 1 << 40))
        self.check([None, 10, 11, 12, 20, 21, 22],
                   f"s: an event is later than the end of its packet, at byte {HEAD_BYTES}")

    def test_the_next_packet_is_found_by_its_magic(self):
        self.patch(0, bytes(8))
        self.check([None, 10, 11, 12, 20, 21, 22], "s: no packet starts here: the magic number is wrong, at byte 0")
        self.patch(self.size + 40, bytes(8))
        self.check([0, 1, 2, None, 20, 21, 22], f"s: a packet's header gives an impossible size, at byte {self.size}")

    def test_a_size_beyond_the_file_hides_no_packet(self):
        self.patch(40, pack("Q", 1 << 50))
        self.check([0, 1, 2, None, 10, 11, 12, 20, 21, 22],
                   f"s: a packet is shorter than its header says, at byte {self.size}")

    def test_a_file_that_is_no_stream(self):
        self.trace.write("s", self.packets[0])
        self.trace.write("notes", b"recorded on the second board, with the slow disk\n")
        self.trace.write(".hidden", b"x")
        os.mkfifo(self.trace.folder / "pipe")
        self.check([0, 1, 2], "notes: no packet starts here: the magic number is wrong, at byte 0")

    def test_a_stream_without_metadata(self):
        path = self.trace.write("s", *self.packets)
        (self.trace.folder / "metadata").unlink()
        for given in (path, self.trace.folder):
            self.assertIn(f"{path}: a CTF stream without its metadata", self.errors("dump", given, status=1))

    def test_cut_metadata_keeps_the_classes_before_the_cut(self):
        self.trace.write("s", self.packets[0])
        path = self.trace.folder / "metadata"
        path.write_text(path.read_text()[:-20])
        done = self.run_program("dump", self.trace.folder, status=3)
        self.assertEqual(len(done.stdout.splitlines()), 3)
        self.assertRegex(done.stderr, rb"metadata:\d+:\d+: expected .*, but the metadata ends")

    def test_one_bad_trace_among_several(self):
        self.trace.write("s", self.packets[0])
        write_bare(self.trace.folder / "other", "/* CTF 1.8 */ }", b"x")
        self.check([0, 1, 2], "other/metadata:1:15: expected a type, not '}'")


class Metadata(ProgramTest):
    def refusal(self, metadata, stream=b"\1" * 8, status=1):
        return self.errors("dump", write_bare(self.scratch / "trace", metadata, stream), status=status)

    def test_drafts(self):
        for metadata in (TYPES + "typedef array { length = 4; elem_type = u8; } four;",
                         TYPES + "enum <u8> { A };", "trace { byte_order = le; word_size = 32; };",
                         metadata_packets(one_class("u8 a;"), 999, minor=6)):
            self.assertIn("a draft before CTF 1.8", self.refusal(metadata))

    def test_schemes(self):
        context = "stream { packet.context := struct { u8 compression_scheme, encryption_scheme, checksum_scheme; }; };"
        for schemes, words in ((b"\1\0\0", "is compressed"), (b"\0\1\0", "is encrypted"), (b"\0\0\1", "has a checksum")):
            self.assertIn("a packet " + words, self.refusal(one_class("u8 a;", context), schemes + b"\1"))
            self.assertIn("a metadata packet " + words,
                          self.refusal(metadata_packets(one_class("u8 a;"), 999, schemes=schemes)))

    def test_json_errors_have_a_place(self):
        self.assertIn("metadata:5:3: malformed JSON", self.refusal(fragments() + '\x1e{"type":\n  ]'))
        unknown = {"type": "event-record-class", "payload-field-class": structure(a="u9")}
        self.assertIn("metadata:4:2: the type 'u9' is not declared", self.refusal(fragments(unknown)))

    def test_extensions(self):
        self.assertIn("needs extensions", self.refusal('\x1e{"type":"preamble","version":2,"extensions":{"a":{"b":1}}}'))

    def test_a_path_that_names_nothing(self):
        self.assertRegex(self.refusal(one_class("u8 a[later]; u8 later;"), status=3),
                         r"metadata:11:43: 'later': no earlier integer field")

    def test_unknown_attributes_only_warn(self):
        self.assertIn("'colour' is ignored", self.refusal(one_class("integer { size = 8; colour = red; } a;"), status=0))

    def test_limits(self):
        self.assertIn("nest deeper", self.refusal(one_class("struct {" * 100_000)))
        self.assertIn("nest deeper", self.refusal(one_class("u8 a" + "[1]" * 1000 + ";"), status=3))
        self.assertIn("expected an integer type", self.refusal(one_class("enum : const " * 500_000)))
        doubling = "struct s0 { u8 a; };" + "".join(f"struct s{i + 1} {{ struct s{i} a, b; }};" for i in range(60))
        self.assertIn("more fields than the limit", self.refusal(one_class("struct s60 a;", doubling), status=3))
        long_names = doubling.replace("u8 a;", f"u8 {'a' * 4000};")
        self.assertIn("more fields than the limit", self.refusal(one_class("struct s13 a;", long_names), status=3))
        self.assertIn("more empty fields", self.refusal(one_class("u64 n; struct { } a[n];"), status=3))
        self.assertIn("takes no room", self.refusal(one_class(""), status=3))

    def test_text_is_cut_at_its_limit(self):
        labels = "enum big : u8 { " + ", ".join(f"L{i}{'_' * 1000} = 0" for i in range(1000)) + " };"
        members = "enum big " + ", ".join(f"a{i}" for i in range(80)) + ";"
        for fields, end in (("enum big a[80]; u8 b;", b" ) ... ], b = 7 }\n"),
                            (members + "u8 b;", b"a79 = ( ... : container = 0 ), b = 7 }\n")):
            done = self.run_program("dump", write_bare(self.scratch / "trace", one_class(fields, labels), bytes(80) + b"\7"))
            self.assertEqual(done.stdout[-len(end):], end)
            self.assertLess(len(done.stdout), 65 << 20)
            self.assertIn(b"cut short at the limit of 64 MiB", done.stderr)

    def test_a_tag_with_no_option(self):
        self.assertIn("no option for its tag",
                      self.refusal(one_class("enum : u8 { A, B } t; variant <t> { u8 A; } v;"), status=3))
