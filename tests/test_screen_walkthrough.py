"""Replays the keys of docs/walkthrough.md, and looks for what it says that they show."""
import re

from support import ROOT
from terminal import ScreenTest


class WalkthroughTest(ScreenTest):
    def test_each_investigation(self):
        sections = (ROOT / "docs" / "walkthrough.md").read_text().split("\n## ")[1:]
        self.assertEqual(len(sections), 6)
        for section in sections:
            with self.subTest(section.split("\n")[0]):
                terminal = self.browse(ROOT / re.search(r"^    tracenav (\S+)$", section, re.M)[1])
                steps = re.findall(r"^\| (`.*?`) \| (`.*?`) \|", section, re.M)
                self.assertEqual(len(steps), section.count("\n| ") - 1)
                for keys, shown in steps:
                    for key in re.findall("`(.*?)`", keys):
                        terminal.type("\r" if key == "Enter" else key)
                    terminal.wait_for(*re.findall("`(.*?)`", shown))
