#!/usr/bin/env python3
"""Plots a performance profile for each set of LPs: the share that a solver ends within a factor of the fastest.

The CSV has the columns set, lp, solver, solved (yes or no) and seconds.
"""

import argparse
import csv
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

Run = dict[str, str]


def factors_over_fastest(runs: list[Run]) -> dict[str, list[float]]:
    """For each solver, in ascending order. An LP that it did not solve has no factor."""
    solved = [run for run in runs if run["solved"] == "yes"]
    factors: dict[str, list[float]] = {run["solver"]: [] for run in runs}
    for run in solved:
        fastest = min(float(other["seconds"]) for other in solved if other["lp"] == run["lp"])
        factors[run["solver"]].append(float(run["seconds"]) / fastest)
    return {solver: sorted(own) for solver, own in factors.items()}


def draw_panel(panel: Axes, title: str, runs: list[Run]) -> None:
    factors, count = factors_over_fastest(runs), len({run["lp"] for run in runs})
    edge = 1.5 * max((factor for own in factors.values() for factor in own), default=1)
    for solver, own in factors.items():
        shares = [ended / count for ended in range(len(own) + 1)]
        panel.step([1, *own, edge], [*shares, shares[-1]], where="post", label=solver)
    panel.set(xscale="log", xlim=(0.9, edge), ylim=(0, 1.03), xlabel="time over the fastest", title=f"{count} {title}")
    panel.xaxis.set_major_formatter("{x:g}")
    panel.grid(alpha=0.3)


def plot(runs: list[Run], output: Path) -> None:
    plt.rcParams.update({"text.parse_math": False, "svg.fonttype": "none"})  # names stay text
    sets = list(dict.fromkeys(run["set"] for run in runs))
    figure = plt.figure(figsize=(3.6 * len(sets), 3.2), layout="constrained")
    panels = figure.subplots(1, len(sets), sharey=True, squeeze=False)[0]
    for panel, name in zip(panels, sets, strict=True):
        draw_panel(panel, name, [run for run in runs if run["set"] == name])
    panels[0].set_ylabel("share of the LPs solved")
    panels[0].legend(loc="lower right")
    figure.savefig(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path, help="a CSV file")
    parser.add_argument("--output", type=Path, default="profile.svg", help="a .png, .svg or .pdf file")
    arguments = parser.parse_args()
    try:
        with arguments.times.open(encoding="utf-8-sig", newline="") as lines:
            plot(list(csv.DictReader(lines)), arguments.output)
    except KeyError as column:
        parser.error(f"{arguments.times} lacks the column {column}")
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
