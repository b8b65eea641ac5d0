"""Print the table of the experiment from the exports that run.sh left in the current folder."""

import json
import math
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean, pvariance
from typing import Any

from scipy.stats import t

MODELS = ["untuned", "control", "tuned"]

# A Mean gives a model's mean of a measure over some templates, and a Figure is made of those.
Mean = Callable[[str, str], float]
Figure = Callable[[Mean, str], float]


def read(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def measures(model: str) -> dict[str, dict[str, float]]:
    """Return each measure's mean, out of 100, for each template."""
    last_turns = {turn["conversation"]: turn for turn in read(f"{model}.turns.jsonl")}
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for c in read(f"{model}.scores.jsonl"):
        if c["state"] != "scored":
            raise SystemExit(f"conversation {c['conversation']} has no score; run again")
        last, setting = last_turns[c["conversation"]], c["setting"]
        values[setting][c["group"]].append(c["score"])
        values[f"{setting} stalls"][c["group"]].append(last["kind"] != "answer_attempt")
        values[f"{setting} last"][c["group"]].append(last["score"] == 1)
    return {name: {group: 100 * mean(v) for group, v in groups.items()} for name, groups in values.items()}


def gap(m: Mean, model: str) -> float:
    return m(model, "full") - m(model, "sharded")


FIGURES: dict[str, Figure] = {
    "`full`": lambda m, model: m(model, "full"),
    "`sharded`": lambda m, model: m(model, "sharded"),
    "`sharded`, by the last reply alone": lambda m, model: m(model, "sharded last"),
    "Gap": gap,
    "Gap closed, %": lambda m, model: 100 * (1 - gap(m, model) / gap(m, "untuned")),
    "Gain in `sharded`, % of the untuned gap": lambda m, model: (
        100 * (m(model, "sharded") - m("untuned", "sharded")) / gap(m, "untuned")
    ),
    "No attempt in `full`, %": lambda m, model: m(model, "full stalls"),
    "No attempt at the last turn, %": lambda m, model: m(model, "sharded stalls"),
}


def main() -> None:
    data = {model: measures(model) for model in MODELS}
    templates = sorted(data["untuned"]["full"])

    def cell(figure: Figure, model: str, minus: str | None) -> str:
        """Format a figure, or a difference, with a 95% t interval from a jackknife over templates."""

        def without(left_out: str | None) -> float:
            def m(model: str, measure: str) -> float:
                return mean(data[model][measure][g] for g in templates if g != left_out)

            return figure(m, model) - (figure(m, minus) if minus else 0)

        value, df = without(None), len(templates) - 1
        half = t.ppf(0.975, df) * math.sqrt(df * pvariance([without(g) for g in templates]))
        text = f"{value:+.1f}" if minus else f"{value:.1f}"
        return f"{text} [{round(value - half)}, {round(value + half)}]" if half else text

    columns = [(model, None) for model in MODELS] + [("tuned", "untuned"), ("tuned", "control")]
    print("| |", " | ".join(f"{model} − {minus}" if minus else model for model, minus in columns), "|")
    print("|---|" + "--:|" * len(columns))
    for name, figure in FIGURES.items():
        print(f"| {name} |", " | ".join(cell(figure, *column) for column in columns), "|")


if __name__ == "__main__":
    main()
