"""How many iterations PDHG takes by itself. A count is no timing: one processor gives the same in every run."""

import statistics
import subprocess

from program import PROGRAM, ProgramTest

ALONE = ("--method", "halpern", "--vertex", "off", "--backend", "cpu", "--threads", "1", "--iteration-limit", "100000")
SEEDS = (1, 2, 3)

# The geometric mean over the seeds, for genlp's family and size. A change that lowers these should write the new ones.
KNOWN = {
    ("cover", 60): 1809,
    ("energy", 12): 1650,
    ("flow", 4): 349,
    ("packing", 60): 400,
    ("pagerank", 2000): 210,
    ("qap", 6): 279,
    ("transport", 60): 529,
}

# Processors sum in different orders, and so may differ by a check on one LP.
FAMILY_SLACK, OVERALL_SLACK = 1.3, 1.05


class Iterations(ProgramTest):
    def count(self, family, size, seed, *flags):
        model = subprocess.check_output([PROGRAM.parent / "genlp", family, str(size), str(seed)])
        report = self.report("solve", self.write("model.mps", model), *ALONE, *flags)
        self.assertEqual((report["status"], report["pivots"]), ("optimal", 0))
        return report["iterations"]

    def test_the_counts_have_not_risen(self):
        now = {lp: round(statistics.geometric_mean(self.count(*lp, seed) for seed in SEEDS)) for lp in KNOWN}
        rises = [now[lp] / known for lp, known in KNOWN.items()]
        self.assertLess(max(rises), FAMILY_SLACK, now)
        self.assertLess(statistics.geometric_mean(rises), OVERALL_SLACK, now)

    def test_mixed_precision_takes_no_more(self):
        for lp in KNOWN:
            mixed, fp64 = (self.count(*lp, 1, "--precision", precision) for precision in ("mixed", "fp64"))
            self.assertLess(mixed / fp64, FAMILY_SLACK, lp)

    def test_lagging_residuals_are_polished_unasked_but_not_under_the_test_on_norms(self):
        unasked, off = (self.count("energy", 48, 1, "--polish", polish) for polish in ("auto", "off"))
        self.assertLess(unasked, 0.7 * off)
        tight = ("energy", 48, 1, "--criterion", "norm", "--tol", "1e-8", "--gap-tol", "1e-3")
        self.assertEqual(self.count(*tight), self.count(*tight, "--polish", "off"))
        self.assertLess(self.count(*tight, "--polish", "on"), self.count(*tight))
