"""How often validation is fooled, and how often monitoring is wrong, on simulated files."""

import sys
import warnings

import lendwood
from benchmarks import books
from benchmarks.harness import show


def has_skill(kind, seed):
    return lendwood.train(books.no_skill(kind, seed), risky=1).verdict.code != "no_skill"


def alarms(model, later):
    return lendwood.monitor(model, later).verdict.level == "alarm"


def is_mended(seed):
    """After the default rate doubles: recalibrate on half of the book, and test on the rest."""
    later = books.doubled(books.book(2 * seed + 1, 2000), seed)
    model = lendwood.recalibrate(lendwood.train(books.book(2 * seed), risky=1), later[:1000])
    return lendwood.monitor(model, later[1000:]).remedy is None


def tally(title, kinds, each, happens, first_seed):
    rows = []
    for place, kind in enumerate(kinds):
        seeds = range(first_seed + place * each, first_seed + (place + 1) * each)
        rows.append([kind, each, sum(happens(kind, seed) for seed in seeds)])
    total = ["All", len(kinds) * each, sum(row[2] for row in rows)]
    show(title, ["Kind", "Runs", "Count"], [*rows, total])


def main(first_seed=0):
    warnings.simplefilter("ignore", lendwood.LendwoodWarning)
    for title, kinds, each, happens in (
        ("No-skill files said to have skill (target: 5%)", books.NO_SKILL, 25, has_skill),
        (
            "Unchanged books that alarm (target: 5%)",
            books.UNCHANGED,
            25,
            lambda *case: alarms(*books.unchanged(*case)),
        ),
        (
            "Changes caught (target: 95%)",
            books.CHANGES,
            100,
            lambda *case: alarms(*books.changed(*case)),
        ),
        ("Recalibrated, and no remedy needed", ["doubled"], 100, lambda _, seed: is_mended(seed)),
    ):
        tally(title, kinds, each, happens, first_seed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
