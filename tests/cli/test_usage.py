import re
import shlex

from program import BAKERY, ProgramTest

COMMANDS = ["solve", "info", "convert", "devices", "selftest", "bench lp"]


class Usage(ProgramTest):
    def test_version(self):
        self.assertRegex(self.cantle("--version").stdout, r"^cantle \d+\.\d+\.\d+\n$")

    def test_the_overview_and_the_man_page_name_every_command(self):
        overview, page = self.cantle("--help").stdout, self.cantle("--man-page").stdout.replace("\\&", "")
        for command in COMMANDS:
            self.assertIn(f"\n  {command} ", overview)
            self.assertIn(f".SS cantle {command} ", page)
        self.assertIn(r"\-\-time\-limit", page)

    def test_every_help_has_an_example_that_uses_its_own_flags(self):
        for command in COMMANDS:
            with self.subTest(command):
                text = self.cantle(*command.split(), "--help").stdout
                self.assertEqual(self.cantle("help", *command.split()).stdout, text)
                flags, example = text.split("\nExample:\n")
                self.assertTrue(example.startswith(f"  cantle {command} "))
                self.assertLessEqual(set(re.findall(r"--[\w-]+", example)), set(re.findall(r"  (--[\w-]+)", flags)))

    def test_mistakes_are_named(self):
        for line, cause in {
            "": "name a command",
            "slove m.mps": "did you mean `cantle solve`?",
            "bench m.mps": "did you mean `cantle bench lp`?",
            "frobnicate": "'frobnicate' is not a command",
            "solve": "solve needs MODEL",
            "solve a.mps b.mps": "'b.mps' is one argument too many",
            "convert a.mps": "convert needs IN OUT",
            "solve m.mps --time_limit 5": "did you mean --time-limit?",
            "solve m.mps --timelimit=5": "did you mean --time-limit?",
            "solve m.mps --tolerance 1e-6": "did you mean --tol?",
            "solve m.mps -tol 1e-6": "did you mean --tol?",
            "solve m.mps --bakend cpu": "did you mean --backend?",
            "solve m.mps --solut a.json": "did you mean --solution?",
            "solve m.mps --xyzzy": "has no option '--xyzzy'; see",
            "solve m.mps --profile=yes": "has no option '--profile=yes'",
            "info m.mps --tol 1": "info has no option '--tol'",
            "solve m.mps --tol": "--tol needs a value",
            "solve m.mps --checkpoint --quiet": "--checkpoint needs a value",
            "solve m.mps --tol 1,5": "tol must be a number",
            "solve m.mps --time-limit -1": "time-limit must be at least 0",
            "solve m.mps --backend gpu": "auto|cpu|cuda|hip|opencl",
            "solve m.mps --solution a.txt": ".json or .sol",
            "solve m.mps --trace a.mps": ".csv",
            "solve missing.mps": "missing.mps",
            "bench lp m.mps --csv --log --warm-start a": "has no option '--warm-start'",
        }.items():
            with self.subTest(line):
                self.assert_refused(shlex.split(line), cause)

    def test_a_failure_is_one_json_value_too(self):
        self.assertIn("--tol", self.report("solve", BAKERY, "--tool", "1", status=2)["error"])
        self.assertIn('mis"sing?.mps', self.report("info", b'mis"sing\xe9.mps', status=2)["error"])

    def test_flags_go_anywhere_and_two_dashes_end_them(self):
        self.write("--help", BAKERY.read_text())
        self.assertIn("5 rows", self.cantle("info", "--threads=1", "--", "--help").stdout)

    def test_output_that_is_lost_is_a_failure(self):
        with open("/dev/full", "w") as full:
            self.assertIn("standard output", self.cantle("info", BAKERY, stdout=full, status=2).stderr)
