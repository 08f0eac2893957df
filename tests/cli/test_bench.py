import csv
import math

from program import BAKERY, BAKERY_OBJECTIVE, INFEASIBLE, ProgramTest, stubborn_model


class BenchLp(ProgramTest):
    def test_json_has_each_run_and_their_means(self):
        report = self.report("bench", "lp", BAKERY, self.write("m.mps", INFEASIBLE), BAKERY, "--backend", "cpu")
        runs = report["runs"]
        self.assertEqual([run["status"] for run in runs], ["optimal", "primal_infeasible", "optimal"])
        self.assertEqual(runs[2]["iterations"], runs[0]["iterations"], "a run must not start from the one before")
        self.assertEqual([report["backend"], report["files"], report["solved"]], ["cpu", 3, 3])
        times, shift = [run["seconds"]["solve"] for run in runs], report["shift"]
        self.assertAlmostEqual(report["geometric_mean"], math.prod(times) ** (1 / 3), places=10)
        shifted = math.prod(time + shift for time in times) ** (1 / 3) - shift
        self.assertAlmostEqual(report["shifted_geometric_mean"], shifted, places=10)

    def test_an_unsolved_model_counts_as_the_time_limit(self):
        limits = "--iteration-limit", "1", "--time-limit", "500"
        report = self.report("bench", "lp", self.write("m.mps", stubborn_model()), *limits, status=1)
        self.assertEqual(report["solved"], 0)
        self.assertAlmostEqual(report["shifted_geometric_mean"], 500)

    def test_a_bad_file_does_not_stop_the_rest(self):
        lines = self.cantle("bench", "lp", "missing.mps", BAKERY, status=2).stdout.splitlines()
        self.assertEqual(
            [line.split()[:2] for line in lines],
            [["file", "status"], ["missing.mps", "error"], ["bakery.mps", "optimal"], ["Solved", "1"]],
        )
        self.assertIsNone(self.report("bench", "lp", "missing.mps", status=2)["geometric_mean"])

    def test_csv_keeps_a_name_as_text(self):
        name = self.write('=a,"b".mps', BAKERY.read_text())
        (row,) = csv.DictReader(self.cantle("bench", "lp", name, "--csv", "--tol", "1e-8").stdout.splitlines())
        self.assertEqual([row["file"], row["status"]], ["'" + name, "optimal"])
        self.assert_close([float(row["objective"])], [BAKERY_OBJECTIVE])
        self.assertLessEqual(float(row["iterate"]), float(row["solve"]))


class BenchGrowth(ProgramTest):
    def test_each_size_is_built_and_run(self):
        runs = self.report("bench", "growth", "4e5", "500000", "--backend", "cpu", "--iteration-limit", "2", status=1)
        self.assertEqual([(run["nnz"], run["iterations"]) for run in runs], [(400000, 2), (500000, 2)])

    def test_a_size_out_of_range_is_refused(self):
        for size in "12", "1e18", "many", "nan":
            self.assertIn("count of nonzeros", self.cantle("bench", "growth", size, status=2).stderr)


class BenchResolve(ProgramTest):
    def test_both_changes_are_timed_beside_a_cold_solve(self):
        report = self.report("bench", "resolve", BAKERY, "--reusable", "on", "--tol", "1e-8")
        self.assertEqual([run["change"] for run in report["runs"]], ["costs", "rhs"])
        for run in report["runs"]:
            self.assertEqual([run["cold"]["status"], run["live"]["status"]], ["optimal", "optimal"])
            self.assertAlmostEqual(report[run["change"]], run["live"]["seconds"] / run["cold"]["seconds"])
