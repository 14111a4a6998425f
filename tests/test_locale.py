"""The translations are complete and fit the screen, and data does not depend on the locale."""
import re
import shutil
import subprocess
import tempfile
import unicodedata
import unittest

from support import EXAMPLES, PROGRAM, ROOT
from terminal import ScreenTest

GERMAN, KOREAN = "de_DE.UTF-8", "ko_KR.UTF-8"
CALLS, KERNEL = EXAMPLES / "uftrace-stall", EXAMPLES / "sched-wakeup.dat"
CLOCKED = [CALLS, KERNEL, EXAMPLES / "lttng-threads"]


def width(text):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def right_edge(line, word):
    return width(line[:line.index(word) + len(word)])


def word_edges(line):
    return {width(line[:word.end()]) for word in re.finditer(r"\S+", line)}


class Catalogs(unittest.TestCase):
    def test_no_message_is_untranslated_or_fuzzy(self):
        done = subprocess.run([ROOT / "scripts/update-translations", "--check"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, f"{done.stderr}run scripts/update-translations, and complete po/*.po")

    def test_every_translation_is_built_and_says_who_made_it(self):
        files = sorted(ROOT.glob("po/*.po"))
        self.assertEqual([file.stem for file in files], (ROOT / "po/LINGUAS").read_text().split())
        for file in files:
            self.assertRegex(file.read_text(), r'"Last-Translator: \w')


class Locales(ScreenTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.locales = folder.name
        for name in GERMAN, KOREAN:
            subprocess.run(["localedef", "-i", name[:5], "-f", "UTF-8", f"{folder.name}/{name}"], check=True)

    def setUp(self):
        super().setUp()
        self.env |= {"LOCPATH": self.locales, "TEXTDOMAINDIR": str(PROGRAM.parent / "po")}

    def assert_same_everywhere(self, *args, status=0):
        self.env["LC_ALL"] = "C"
        expected = self.output(*args, status=status)
        self.assertTrue(expected, args)
        for self.env["LC_ALL"] in GERMAN, KOREAN:
            self.assertEqual(self.output(*args, status=status), expected, (self.env["LC_ALL"], args))

    def test_messages_are_translated(self):
        for self.env["LC_ALL"], message in (GERMAN, "--invert braucht --grep"), (KOREAN, "--grep이 필요합니다"):
            self.assertIn(message, self.errors("dump", "--invert", CALLS, status=2))
            self.assertLessEqual(max(width(line) for line in self.output("--help").splitlines()
                                     if not line.startswith("  tracenav")), 80)

    def test_a_message_with_a_64_bit_number_is_translated(self):
        self.env["LC_ALL"] = GERMAN
        self.assertRegex(self.errors("dump", self.damaged(), status=3), r"bei Byte \d+")

    def damaged(self):
        trace = shutil.copytree(CALLS, self.scratch / "cut", copy_function=shutil.copyfile)
        records = trace / "26701.dat"
        records.write_bytes(records.read_bytes()[:-3])
        return trace

    def test_data_does_not_depend_on_the_locale(self):
        for trace in *CLOCKED, EXAMPLES / "gl-wrong-texture.trace":
            for command in ["dump"], ["report"], ["stacks", "--at", "50.5%"], ["diff", trace]:
                for layout in "text", "json":
                    self.assert_same_everywhere(*command, "--format", layout, trace)
            self.assert_same_everywhere("info", "--format", "json", trace)
        for trace in CLOCKED:
            self.assert_same_everywhere("export", "--format", "chrome", trace)
        self.assert_same_everywhere("export", "--format", "folded", CALLS)

    def test_floating_point_fields_keep_their_point(self):
        for fixture in "ctf/ust-fields", "uftrace/explicit-args":
            trace = self.unpack(fixture)
            self.assert_same_everywhere("dump", trace)
            self.assert_same_everywhere("dump", "--format", "json", trace)

    def test_problems_in_json_do_not_depend_on_the_locale(self):
        trace = self.damaged()
        self.assertTrue(self.objects("info", trace, status=3)[0]["problems"])
        self.assert_same_everywhere("info", "--format", "json", trace, status=3)

    def test_positions_and_expressions_do_not_depend_on_the_locale(self):
        time = self.objects("dump", "--from", "50%", "--limit", 1, CALLS)[0]["time"]
        for position in time, "@0.0015", "+1.5ms", "-0.5ms", "12.5%":
            self.assert_same_everywhere("dump", "--from", position, "--limit", 3, CALLS)
        self.assert_same_everywhere("dump", "--where", "duration > 1.5ms", CALLS)
        self.assert_same_everywhere("dump", "--where", "depth > 1.5", CALLS)

    def korean(self, trace, size=(80, 24)):
        terminal = self.start(trace, size=size, LC_ALL=KOREAN)
        self.addCleanup(self.quit, terminal)
        terminal.wait_for(re.compile(r"^ #\d.*도움말", re.M), without="색인 중")
        return terminal

    def show(self, terminal, key, *wanted):
        """A row that overflowed would wrap, or push the tabs or the status line out of place."""
        def whole():
            lines = terminal.lines()
            return (all(word in "\n".join(lines) for word in wanted) and "중:" not in "".join(lines) and
                    lines[-1].endswith("? 도움말") and lines)

        terminal.type(key)
        lines = terminal.wait_until(whole, f"{wanted} and the status line")
        columns, rows = terminal.size
        self.assertEqual(len(terminal.tmux("capture-pane -p -J").splitlines()), rows, "a row has wrapped")
        self.assertEqual(width(lines[-1]), columns - 1)
        self.assertIn(width(lines[0]), (columns - 1, columns))
        self.assertNotIn("\ufffd", "".join(lines))
        return lines

    def assert_aligned(self, lines, *headings):
        """Each heading is whole, and ends in the column where the figures under it end."""
        at = next(at for at, line in enumerate(lines) if at and all(heading in line for heading in headings))
        for heading in headings:
            for row in lines[at + 1:at + 3]:
                self.assertIn(right_edge(lines[at], heading), word_edges(row), "\n".join([heading, *lines]))

    def test_korean_columns_line_up(self):
        terminal = self.korean(CALLS)
        self.assert_aligned(self.show(terminal, "6", "[6 보고서]", "자체"), "전체", "자체", "횟수")
        self.assert_aligned(self.show(terminal, "5", "[5 그래프]", "비율"), "전체", "비율", "호출")
        self.assert_aligned(self.show(terminal, "4", "[4 태스크]", "휴면"), "이벤트", "휴면")
        self.assert_aligned(self.show(self.korean(KERNEL), "4", "[4 태스크]", "휴면"), "p99", "휴면")

    def test_korean_rows_fit_any_width(self):
        for size in (80, 24), (61, 20), (161, 40):
            terminal = self.korean(CALLS, size)
            for key, tab in zip("123456", ["이벤트", "트리", "타임라인", "태스크", "그래프", "보고서"]):
                self.show(terminal, key, f"[{key} {tab}]")
            self.show(terminal, "?", "이름별 합계")
            lines = self.show(terminal, "qi", "형식", "uftrace")
            labels = [right_edge(line, label) for line in lines[2:] for label in ("트레이스", "형식")
                      if line.lstrip().startswith(label)]
            self.assertEqual(labels, [labels[0]] * 2)

    def test_a_korean_prompt_puts_the_cursor_after_what_was_typed(self):
        terminal = self.korean(CALLS)
        terminal.type("t가나")
        terminal.wait_for("이동: 가나")
        terminal.wait_until(lambda: int(terminal.variable("cursor_x")) == width(terminal.lines()[-1]), "the cursor")
