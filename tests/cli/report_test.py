"""A part of a profile can be analysed alone, and its report shared as one page."""

import base64
from html.parser import HTMLParser

from harness import DATA, CommandTest

PROFILE = DATA / "imports" / "kineto.json"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.addresses = []
        self.text = ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "srcset", "href")]

    def handle_data(self, data):
        self.text += data


class Reports(CommandTest):
    def test_a_range_is_given_as_times_or_by_its_name(self):
        early = self.answer("report", PROFILE, "--range", "0:50us")
        self.assertEqual(early["time_split"][0]["elapsed_ns"], 50_000)
        self.assertEqual(self.answer("report", PROFILE, "--range", "forward")["range"]["name"], "forward")
        self.assertEqual(self.answer("compare", PROFILE, PROFILE, "--range", "0:50us")["rows"][0]["b"], 50_000)
        self.assertFails(2, ["report", PROFILE, "--range", "forwards"], "'forward'")
        self.assertFails(2, ["report", PROFILE, "--gpu", 3], "no GPU 3")

    def test_kernels_rank_by_waste_or_by_time(self):
        for key, options in (("wasted_ns", []), ("time_ns", ["--rank-by", "time"])):
            figures = [group[key] for group in self.answer("report", PROFILE, *options)["ranking"]]
            self.assertGreater(figures[0], figures[1])

    def test_a_page_holds_a_figure_for_each_finding_and_nothing_from_elsewhere(self):
        findings = self.answer("report", PROFILE)["findings"]
        self.smscope("report", PROFILE, "-o", "r.html")
        page = Page(self.folder / "r.html")
        for finding in findings:
            self.assertIn(finding["title"], page.text)
        self.assertTrue(all(address.startswith("data:") for address in page.addresses))
        pictures = {base64.b64decode(address.split(",")[1]) for address in page.addresses} - {b""}
        self.assertEqual([picture[:4] for picture in pictures], [b"\x89PNG"] * 2 * (1 + len(findings)))

    def test_other_commands_write_a_page_too_in_which_names_stay_text(self):
        scenario = self.write("s.json", '{"launches": [{"name": "sum<i>&amp;", "grid": 1057}]}')
        self.smscope("simulate", scenario, "-o", "s.html")
        page = Page(self.folder / "s.html")
        self.assertIn("sum<i>&amp;", page.text)
        self.assertNotIn("i", page.tags)
        self.smscope("export", PROFILE, "--range", "forward", "-o", "e.html")
        self.assertIn("Only forward", Page(self.folder / "e.html").text)
        self.assertFails(2, ["report", PROFILE, "-o", "r.txt"], ".html")
