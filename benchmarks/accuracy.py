"""The default model and the scorecard beside their peers, on real data and its fixed folds."""

import sys
import warnings

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, TargetEncoder

from benchmarks.datasets import REAL_SETS, means, real
from benchmarks.harness import has_shared, show, timed
from lendwood import ScorecardClassifier, TunedRSRABClassifier

PEERS = ("LightGBM", "LightGBM, slow", "CatBoost", "Forest", "Logistic")
OURS, NO_RATIOS = "Ours", "Ours, no ratios"


def models(frame):
    """Each model, and the type in which it wants text."""
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier
    from optbinning import BinningProcess

    text = list(frame.select_dtypes(exclude="number").columns)
    encoded = make_column_transformer((TargetEncoder(), text), remainder="passthrough")
    slow = {"n_estimators": 400, "learning_rate": 0.03, "num_leaves": 16, "reg_lambda": 5}
    slow |= {"colsample_bytree": 0.5, "subsample": 0.8, "subsample_freq": 1}
    forest = RandomForestClassifier(
        200, criterion="entropy", min_samples_leaf=2, n_jobs=-1, random_state=0
    )
    ranks = QuantileTransformer(n_quantiles=200, random_state=0)
    imputed = SimpleImputer(strategy="median", add_indicator=True)
    binning = BinningProcess(list(frame.columns), categorical_variables=text)
    return {
        OURS: (TunedRSRABClassifier(), "category"),
        NO_RATIOS: (TunedRSRABClassifier(ratios=False), "category"),
        "LightGBM": (LGBMClassifier(verbose=-1), "category"),
        "LightGBM, slow": (LGBMClassifier(verbose=-1, **slow), "category"),
        "CatBoost": (
            CatBoostClassifier(cat_features=text, verbose=False, allow_writing_files=False),
            object,
        ),
        "Forest": (make_pipeline(encoded, forest), object),
        "Logistic": (
            make_pipeline(encoded, ranks, imputed, LogisticRegression(max_iter=2000)),
            object,
        ),
        "Our scorecard": (ScorecardClassifier(), "category"),
        "optbinning": (make_pipeline(binning, LogisticRegression(max_iter=2000)), object),
    }


def cross_validate(model, frame, risky, firms, folds):
    """A line for each fold: AUC, log loss, Brier score and the seconds to fit."""
    ours = isinstance(model, TunedRSRABClassifier | ScorecardClassifier)
    lines = []
    for fold in range(folds.max() + 1):
        train, test = folds != fold, folds == fold
        groups = {"groups": firms[train]} if ours and firms is not None else {}
        seconds, _ = timed(lambda: model.fit(frame[train], risky[train], **groups))  # noqa: B023
        pd = model.predict_proba(frame[test])[:, 1]
        lines.append(
            [*(f(risky[test], pd) for f in (roc_auc_score, log_loss, brier_score_loss)), seconds]
        )
    return np.array(lines)


def measure(name):
    frame, risky, firms, folds = real(name)
    frame = frame.to_pandas()
    text = frame.select_dtypes(exclude="number").columns
    np.random.seed(0)  # for the peers' target encoding
    return {
        title: cross_validate(model, frame.astype(dict.fromkeys(text, kind)), risky, firms, folds)
        for title, (model, kind) in models(frame).items()
    }


def report(results):
    titles = list(next(iter(results.values())))
    for place, measure_name in enumerate(["AUC", "Log loss", "Brier score", "Seconds to fit"]):
        rows = [
            [name, *(of_set[title][:, place].mean() for title in titles)]
            for name, of_set in results.items()
        ]
        rows = [[name, *(f"{x:.4f}" for x in line)] for name, *line in rows + means(rows)]
        show(f"{measure_name}, mean over the folds", ["Set", *titles], rows)

    rows, ratios = [], []
    for name, of_set in results.items():
        best = max(PEERS, key=lambda peer: of_set[peer][:, 0].mean())
        lead = of_set[OURS][:, 0] - of_set[best][:, 0]
        ratio = (1 - of_set[OURS][:, 0].mean()) / (1 - of_set[best][:, 0].mean())
        ratios += [] if name.startswith("polish") else [ratio]
        error = lead.std(ddof=1) / len(lead) ** 0.5
        time_share = of_set[OURS][:, 3].mean() / of_set["CatBoost"][:, 3].mean()
        rows.append([name, best, f"{lead.mean():+.4f}", f"{error:.4f}", ratio, time_share])
    header = ["Set", "Best peer", "Our lead", "Its error", "Ratio of 1 - AUC", "Time / CatBoost's"]
    show("Against the best peer", header, rows)
    print(
        f"Geometric mean of the ratio without the Polish sets: {np.exp(np.log(ratios).mean()):.3f}"
    )


def main(names=REAL_SETS):
    if has_shared():
        warnings.simplefilter("ignore")  # the peers' own
        frame, risky, _, _ = real("german")
        for model in (TunedRSRABClassifier(), ScorecardClassifier()):
            model.fit(frame, risky).predict_proba(frame)  # loads compiled code
        report({name: measure(name) for name in names})


if __name__ == "__main__":
    main(sys.argv[1:] or REAL_SETS)
