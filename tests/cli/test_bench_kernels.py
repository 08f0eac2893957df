"""bench spmv, spmm and pagerank: what they check and report, never how fast."""

import importlib.util
import json
import subprocess
import sys
import unittest

from program import BAKERY, SOURCE, ProgramTest

ON_CPU = ("--backend", "cpu", "--threads", "1")
VARIANTS = ["block", "scalar", "sliced", "warp"]
MATRIX = "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 4\n1 3 -2\n2 2 0.1\n"


class Products(ProgramTest):
    def test_each_variant_of_each_matrix_is_checked_and_timed(self):
        generated = ["stencil:27:27", "random:100:3", "power-law:300", "long-rows:3:5k"]
        records = self.report("bench", "spmv", self.write("a.mtx", MATRIX), BAKERY, *generated, *ON_CPU)
        sizes = {record["matrix"]: (record["rows"], record["nnz"]) for record in records}
        self.assertEqual(list(sizes), ["a.mtx", str(BAKERY), f"{BAKERY} transposed", *generated])
        self.assertEqual([sizes["a.mtx"], sizes["stencil:27:27"][0], sizes["random:100:3"]], [(2, 3), 27, (100, 300)])
        for name in sizes:
            ours = [record for record in records if record["matrix"] == name and not record["baseline"]]
            self.assertEqual(sorted(record["variant"] for record in ours), VARIANTS)
            self.assertEqual(sum(record["chosen"] for record in ours), 1)
        for record in records:
            self.assertEqual(record["backend"], "cpu")
            self.assertLess(record["error"], 1e-13)
            self.assertAlmostEqual(record["gb_per_second"] * record["microseconds"] * 1e3, record["bytes"], places=3)
        self.assertEqual(records[0]["bytes"], 3 * 12 + 2 * 12 + 3 * 8)

    def test_blocks_in_single_precision(self):
        records = self.report("bench", "spmm", "power-law:200", "--columns", "3,16", "--precision", "fp32", *ON_CPU)
        self.assertEqual([record["columns"] for record in records if record["chosen"]], [3, 16])
        self.assertTrue(all(1e-9 < record["error"] < 1e-5 for record in records))

    def test_a_bad_operand_does_not_stop_the_rest(self):
        bad = {"no.mtx": "no.mtx", "grid:5": "generators are", "random:0": "KIND:ROWS", "stencil:9:4": "15 or 27"}
        done = self.cantle("bench", "spmv", *bad, "random:9", "--spmv", "block", *ON_CPU, status=2)
        self.assertEqual([cause for cause in bad.values() if cause not in done.stderr], [])
        self.assertIn("* block", done.stdout)
        self.assert_refused(["bench", "spmm", "random:9", "--columns", "8,0"], "--columns")

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "needs matplotlib")
    def test_the_plot(self):
        records = self.report("bench", "spmv", self.write("$^$.mtx", MATRIX), *ON_CPU)
        words = [sys.executable, SOURCE / "bench/plot_products.py", "results.json", "--output", "plot.svg"]
        for results, status in (records, 0), ({"error": "none"}, 2):
            self.write("results.json", json.dumps(results))
            self.assertEqual(subprocess.run(words, cwd=self.folder, capture_output=True).returncode, status)
        for text in "$^$.mtx (cpu, fp64)", *VARIANTS:
            self.assertIn(text, self.read("plot.svg"))


class PageRank(ProgramTest):
    def test_the_ladder_and_each_graph(self):
        report = self.report("bench", "pagerank", self.write("g", "a b\nb c\nc b\n"), "power-law:500", *ON_CPU)
        self.assertEqual(len({rung["case"] for rung in report["ladder"]}), 6)
        self.assertTrue(all(rung["passed"] for rung in report["ladder"]))
        listed, generated = report["graphs"]
        self.assertEqual([listed["top"][0]["id"], listed["spearman"], generated["nodes"]], ["b", 1, 500])
        timed = [timing for timing in generated["timings"] if timing["kind"] == "variant"]
        self.assertEqual(sorted(timing["variant"] for timing in timed), VARIANTS)
        self.assertLess(max(timing["difference"] for timing in timed), 1e-12)
        self.assertIn("cuda", generated["no_baselines"])
