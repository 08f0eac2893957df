import signal
import subprocess
import time

from program import ENDLESS, PATIENCE, PROGRAM, ProgramTest, strict_json, stubborn_model


def worst_error(report):
    return max(report[key] for key in ("primal_residual", "dual_residual", "gap"))


class Signals(ProgramTest):
    def start(self, *flags):
        """Returns an endless solve once its checkpoint shows that it has got somewhere."""
        checkpoint = self.folder / "saved.json"
        checkpoint.unlink(missing_ok=True)
        words = "solve", self.write("m.mps", stubborn_model()), *ENDLESS, "--json", *flags
        running = subprocess.Popen(
            [PROGRAM, *words, "--checkpoint", checkpoint, "--checkpoint-interval", "0"],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.addCleanup(running.__exit__, None, None, None)
        self.addCleanup(running.kill)
        deadline = time.monotonic() + PATIENCE
        # Parsing the file while it is being replaced also shows that it is never half written.
        while not checkpoint.exists() or worst_error(self.load("saved.json")) > 1e-2:
            self.assertIsNone(running.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
        return running

    def test_a_signal_returns_the_best_point(self):
        for number in signal.SIGINT, signal.SIGTERM:
            with self.subTest(number):
                running = self.start("--solution", f"{number}.json")
                running.send_signal(number)
                report = strict_json(running.communicate(timeout=PATIENCE)[0])
                self.assertEqual([running.returncode, report["status"]], [1, "interrupted"])
                self.assertLessEqual(worst_error(report), 2e-2)
                self.assertEqual(self.load(f"{number}.json")["objective"], report["objective"])
                self.assertEqual(self.load("saved.json"), self.load(f"{number}.json"))

    def test_the_solution_is_written_when_ctrl_c_also_ends_the_reader_of_the_log(self):
        running = self.start("--solution", "a.json")
        running.stderr.close()
        running.send_signal(signal.SIGINT)
        self.assertEqual(running.wait(PATIENCE), 1)
        self.assertEqual(self.load("a.json")["status"], "interrupted")

    def test_a_killed_solve_resumes_from_its_checkpoint(self):
        running = self.start()
        running.kill()
        running.wait(PATIENCE)
        resumed = self.report("solve", "m.mps", "--warm-start", "saved.json", "--tol", "5e-2", "--iteration-limit", "0")
        self.assertEqual(resumed["status"], "optimal")
