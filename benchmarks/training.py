"""The whole `train` command, with validation and report, beside one default CatBoost fit.

With `--quality`, the calibrated PD on the fixed outer folds of every real set, which takes long.
"""

import sys
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from catboost import CatBoostClassifier
from sklearn.metrics import brier_score_loss, log_loss

import lendwood
from benchmarks import datasets
from benchmarks.harness import LENDWOOD, SHARED, has_shared, show, timed, timed_process


def catboost(frame, risky):
    texts = [name for name, dtype in frame.schema.items() if not dtype.is_numeric()]
    model = CatBoostClassifier(verbose=False, allow_writing_files=False, cat_features=texts)
    return model.fit(frame.to_pandas(), risky)


def command_time(name):
    frame, risky, _, _ = datasets.real(name)
    command = [*LENDWOOD, "train", SHARED / "data" / f"{name}.parquet", "-o", "model.lendwood"]
    command += ["--target", "risky", "--risky", 1]
    with TemporaryDirectory() as folder:
        # The first run may compile.
        seconds, megabytes, _ = min(timed_process(command, folder) for _ in range(2))
    theirs, _ = timed(lambda: catboost(frame, risky))
    return [name, seconds, megabytes, theirs, seconds / theirs]


def quality(name):
    frame, risky, firms, folds = datasets.real(name)
    data = frame.with_columns(risky=risky)
    if firms is not None:
        data = data.with_columns(firm=pl.Series(firms))
    figures = []
    for fold in np.unique(folds):
        test = folds == fold
        model = lendwood.train(data.filter(~test), target="risky", risky=1)
        ours = model.score(frame.filter(test), reasons=False)["pd"]
        rival = catboost(frame.filter(~test), risky[~test])
        theirs = rival.predict_proba(frame.filter(test).to_pandas())[:, 1]
        has_pd = ours.is_not_null().to_numpy()  # a row with no figures gets none
        pds = ours.to_numpy()[has_pd], theirs[has_pd]
        measures = (log_loss, brier_score_loss)
        figures.append([measure(risky[test][has_pd], pd) for measure in measures for pd in pds])
    return [name, *np.mean(figures, axis=0).tolist()]


def main(with_quality=False):
    if not has_shared():
        return
    show(
        "The train command (target: 8 CatBoost fits or fewer)",
        ["Set", "train s", "MB", "CatBoost fit s", "CatBoost fits"],
        [command_time(name) for name in ("sme-377", "polish-5year")],
    )
    if with_quality:
        rows = [quality(name) for name in datasets.REAL_SETS]
        rows += datasets.means(rows)
        header = ["Set", "Log loss", "CatBoost's", "Brier", "CatBoost's"]
        show("The PD on outer folds (target: no worse than CatBoost's)", header, rows)


if __name__ == "__main__":
    main(with_quality="--quality" in sys.argv)
