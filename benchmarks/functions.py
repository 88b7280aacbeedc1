"""Time every public function beside R and scikit-bio, on three sizes of survey, and print Markdown tables.

python benchmarks/functions.py [--size small|medium|large] [--seed N] [FUNCTION ...]
"""

import argparse
import inspect
import sys
import tempfile
import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import pandas as pd
from cases import CASES, EXEMPTIONS, Case
from harness import evaluate_in_r, format_duration, measure_seconds
from skbio.diversity import alpha_diversity, beta_diversity
from skbio.stats import distance, ordination, subsample_counts
from skbio.stats.composition import clr
from skbio.tree import upgma
from surveys import SHAPES, Survey

import ordilab as ol

ALL_CASES = [case for cases in CASES.values() for case in cases]
TARGET_RATIOS = {"R": 2, "scikit-bio": 1}
REPEATS, MAX_REPEATED_SECONDS = 2, 0.7
LIBRARIES = {"ol": ol, "pd": pd, "distance": distance, "ordination": ordination} | {
    function.__name__: function
    for function in (alpha_diversity, beta_diversity, clr, subsample_counts, upgma)
}

type Durations = dict[str, float]  # seconds, by implementation
type Timings = dict[str, dict[Case, Durations]]  # by size


def require_coverage() -> None:
    """Exit unless each public function has a case or an exemption, and no other name has one."""
    public = {name for name in ol.__all__ if inspect.isfunction(getattr(ol, name))}
    if mismatched := public ^ {*EXEMPTIONS, *(case.function for case in ALL_CASES)}:
        sys.exit(f"cases.py needs a case or an exemption for each public function only: {sorted(mismatched)}")


def get_permutation_count(case: Case, size: str) -> int:
    return case.permutations[list(SHAPES).index(size)] if case.permutations else 0


def get_calls(case: Case, size: str) -> dict[str, str]:
    calls = {"ordilab": case.call, "scikit-bio": case.skbio_call, "R": case.r_call}
    omitted = case.slow_peers if size == "large" else ()
    return {name: call for name, call in calls.items() if call and name not in omitted}


def time_in_r(cases: list[Case], size: str, survey: Survey) -> dict[Case, float]:
    """Time the cases that have an R call, all in one process."""
    cases = [case for case in cases if "R" in get_calls(case, size)]
    timers = ",\n".join(
        f"{{ n <- {get_permutation_count(case, size)}; "
        f"seconds(function() {case.r_call}, {REPEATS}, {MAX_REPEATED_SECONDS}) }}"
        for case in cases
    )
    code = f"{survey.build_r_inputs()}\nsuppressMessages(suppressWarnings(list({timers})))"
    return dict(zip(cases, evaluate_in_r(code, **survey.get_r_tables()), strict=True))


def time_cases(cases: list[Case], size: str, survey: Survey) -> dict[Case, Durations]:
    r_durations, timings = time_in_r(cases, size, survey), {}
    for case in cases:
        namespace = LIBRARIES | vars(survey) | {"n": get_permutation_count(case, size)}
        durations = timings[case] = {}
        for name, call in get_calls(case, size).items():
            if name == "R":
                durations[name] = r_durations[case]
            else:
                work = partial(eval, compile(call, case.label, "eval"), namespace)
                durations[name] = measure_seconds(work, REPEATS, MAX_REPEATED_SECONDS)
        details = (f"{name} {format_duration(duration)}" for name, duration in durations.items())
        print(f"{size}, {case.label}: {', '.join(details)}", file=sys.stderr)
    return timings


def format_ratio(durations: Durations, peer: str) -> str:
    if peer not in durations:
        return ""
    return f"{float(f'{durations[peer] / durations["ordilab"]:.2g}'):,g}×"


def format_size(size: str) -> str:
    return f"{SHAPES[size][0]:,} sites"


def print_table(title: str, rows: Iterable[dict[str, str]]) -> None:
    if rows := list(rows):
        print(f"\n### {title}\n\n| {' | '.join(rows[0])} |\n{'|---' * len(rows[0])}|")
        for row in rows:
            print(f"| {' | '.join(row.values())} |")


def build_r_row(case: Case, timings: Timings) -> dict[str, str]:
    row = {"function": case.label}
    if case.permutations:
        row["permutations, by size"] = ", ".join(str(get_permutation_count(case, size)) for size in timings)
    for size, by_case in timings.items():
        row[f"time, {format_size(size)}"] = format_duration(by_case[case]["ordilab"])
        row[f"speed-up over R, {format_size(size)}"] = format_ratio(by_case[case], "R")
    return row


def build_skbio_row(case: Case, timings: Timings) -> dict[str, str]:
    return {"function": case.label} | {
        f"speed-up over scikit-bio, {format_size(size)}": format_ratio(by_case[case], "scikit-bio")
        for size, by_case in timings.items()
    }


def build_shortfall_rows(cases: list[Case], timings: Timings) -> list[dict[str, str]]:
    return [
        {
            "function": case.label,
            "size": format_size(size),
            "peer": peer,
            "ordilab's time": format_duration(durations["ordilab"]),
            "peer's time": format_duration(durations[peer]),
            "speed-up": format_ratio(durations, peer),
        }
        for case in cases
        for size, by_case in timings.items()
        for peer, target in TARGET_RATIOS.items()
        if peer in (durations := by_case[case]) and durations[peer] < target * durations["ordilab"]
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    names = sorted({case.function for case in ALL_CASES})
    parser.add_argument("functions", nargs="*", choices=names, metavar="FUNCTION", help="default: all")
    parser.add_argument("--size", action="append", choices=SHAPES, help="may be repeated; default: all")
    parser.add_argument("--seed", type=int, default=2027, help="the seed of the simulated surveys")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    require_coverage()
    warnings.filterwarnings("ignore", module="skbio")  # it warns of every negative eigenvalue
    cases = [case for case in ALL_CASES if not arguments.functions or case.function in arguments.functions]
    timings: Timings = {}
    for size in arguments.size or SHAPES:
        with tempfile.TemporaryDirectory() as directory:
            timings[size] = time_cases(cases, size, Survey(*SHAPES[size], arguments.seed, Path(directory)))
    for topic, topic_cases in CASES.items():
        print_table(topic, (build_r_row(case, timings) for case in topic_cases if case in cases))
    print_table("Beside scikit-bio", (build_skbio_row(case, timings) for case in cases if case.skbio_call))
    print_table("Under twice R's speed, or slower than scikit-bio", build_shortfall_rows(cases, timings))


if __name__ == "__main__":
    main()
