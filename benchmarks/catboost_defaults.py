"""The default model beside CatBoost's: fitting, `predict_proba` and exact contributions.

Both get the same pandas frame, and both keep all their defaults. The rows to score are drawn from
the training rows, with replacement.
"""

import sys

import numpy as np

from benchmarks.datasets import LENDERS_SHAPES, REAL_SETS, real, simulated
from benchmarks.harness import has_shared, show, timed
from lendwood import TunedRSRABClassifier

PREDICTED, EXPLAINED = 500_000, 20_000


def measure(frame, risky):
    from catboost import CatBoostClassifier, Pool

    frame = frame.to_pandas()
    text = list(frame.select_dtypes(exclude="number").columns)
    frame = frame.fillna(dict.fromkeys(text, "blank")).astype(dict.fromkeys(text, "category"))
    many = frame.sample(PREDICTED, replace=True, random_state=0)
    some = many[:EXPLAINED]
    ours = TunedRSRABClassifier()
    theirs = CatBoostClassifier(cat_features=text, verbose=False, allow_writing_files=False)
    jobs = [
        (lambda: ours.fit(frame, risky), lambda: theirs.fit(frame, risky), 1),
        (lambda: ours.predict_proba(many), lambda: theirs.predict_proba(many), 3),
        (
            lambda: ours.ensemble_.contributions(ours._values(some)),
            lambda: theirs.get_feature_importance(Pool(some, cat_features=text), type="ShapValues"),
            1,
        ),
    ]
    line = []
    for our_job, their_job, repeats in jobs:
        seconds = timed(our_job, repeats)[0]
        line += [seconds, timed(their_job, repeats)[0] / seconds]
    return [len(ours.ensemble_.forest), *line]


def main(names):
    sets = {title: simulated(**shape) for title, shape in LENDERS_SHAPES.items()}
    sets = {
        title: (frame.drop("risky"), frame["risky"].to_numpy()) for title, frame in sets.items()
    }
    sets |= {name: real(name)[:2] for name in REAL_SETS} if has_shared() else {}
    model = TunedRSRABClassifier().fit(x := np.eye(40), np.arange(40) % 2)  # loads compiled code
    model.predict_proba(x), model.ensemble_.contributions(x)
    rows = [[name, *measure(*data)] for name, data in sets.items() if name in (names or sets)]
    header = ["Set", "Trees", "Fit, s", "×", "Predict, s", "×", "Explain, s", "×"]
    show("Our seconds, and how many times as fast as CatBoost", header, rows)


if __name__ == "__main__":
    main(sys.argv[1:])
