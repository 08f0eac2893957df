#!/usr/bin/env python3
"""Plots the output of `cantle bench spmv --json` or `cantle bench spmm --json`: a row for each matrix, with the
bandwidth of each variant and baseline."""

import argparse
import json
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

Record = dict[str, Any]
TIMES = {"microseconds": "back to back", "flushed_microseconds": "after a cache flush"}


def label_of(record: Record) -> str:
    columns = f", {record['columns']} columns" if record["columns"] > 1 else ""
    return f"{record['matrix']}{columns} ({record['backend']}, {record['precision']})"


def draw_panel(panel: Axes, records: list[Record], rows: list[str], time: str) -> None:
    def mark(subset: list[Record], **style: Any) -> None:
        timed = [record for record in subset if (record[time] or 0) > 0]
        rates = [record["bytes"] / record[time] / 1e3 for record in timed]
        panel.scatter(rates, [rows.index(label_of(record)) for record in timed], **style)

    for variant in sorted({record["variant"] for record in records}):
        subset = [record for record in records if record["variant"] == variant]
        mark(subset, label=variant, marker="x" if subset[0]["baseline"] else "o")
    mark([record for record in records if record["chosen"]], label="chosen", s=130, color="none", edgecolors="black")
    panel.set(xlim=(0, None), xlabel="GB/s", title=TIMES[time])
    panel.grid(alpha=0.3)


def plot(records: list[Record], output: Path) -> None:
    plt.rcParams["text.parse_math"] = False  # a file's name may hold dollar signs
    rows = list(dict.fromkeys(label_of(record) for record in sorted(records, key=lambda record: record["bytes"])))
    figure, panels = plt.subplots(1, len(TIMES), sharey=True, figsize=(13, 2 + len(rows) / 4), layout="constrained")
    for panel, time in zip(panels, TIMES, strict=True):
        draw_panel(panel, records, rows, time)
    panels[0].set_yticks(range(len(rows)), rows)
    panels[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.suptitle(", ".join(sorted({record["device"] for record in records})))
    figure.savefig(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="JSON files")
    parser.add_argument("--output", type=Path, default="products.png", help="a .png, .svg or .pdf file")
    arguments = parser.parse_args()
    try:
        plot([record for path in arguments.results for record in json.loads(path.read_bytes())], arguments.output)
    except (KeyError, TypeError, json.JSONDecodeError):
        parser.error("the results must come from `cantle bench spmv --json` or `cantle bench spmm --json`")
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
