"""Draws docs/programs.svg from the table of whole programs in docs/performance.md.

pip install matplotlib && python chart.py
"""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"
ROW = re.compile(r"^\| (\w+) \|.*?\*\*([\d.]+)\*\*.*?\*\*([\d.]+)\*\*", re.MULTILINE)


def main() -> None:
    rows = ROW.findall((DOCS / "performance.md").read_text("utf-8"))
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "programs", "font.size": 9})
    figure, axes = plt.subplots(figsize=(9, 3.2), layout="constrained")
    for column, label, colour in (1, "large inputs", "#1f5fa8"), (2, "small inputs", "#f0a04b"):
        gains = [float(row[column]) for row in rows]
        places = [n + 0.42 * (column - 1.5) for n in range(len(rows))]
        heights = [gain - 1 for gain in gains]
        bars = axes.bar(places, heights, 0.4, bottom=1, label=label, color=colour)
        axes.bar_label(bars, [row[column] for row in rows], fontsize=8)
    axes.set_xticks(range(len(rows)), [row[0] for row in rows], fontsize=8)
    axes.set(yscale="log", ylim=(1, 130), ylabel="times as fast as CuPy")
    axes.set_yticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    axes.set_title("Unchanged NumPy programs on an H200")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", ncols=2)
    figure.savefig(DOCS / "programs.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
