"""The verdict on a model's ranking."""

from collections.abc import Sequence

from lendwood.wording.findings import Finding

FAIR_AUC, STRONG_AUC = 0.70, 0.80
# Folds share training rows, so chance moves a cross-validated AUC further than its interval says.
CHANCE_WIDENING = 1.5


def skill(auc: float, interval: Sequence[float], is_doubtful: bool) -> Finding:
    low, high = interval
    if not beats_chance(auc, low):
        verdict = "alarm", "no_skill"
    elif is_doubtful:
        verdict = "alarm", "doubtful_skill"
    elif auc < FAIR_AUC:
        verdict = "warning", "weak_skill"
    else:
        verdict = "good", "fair_skill" if auc < STRONG_AUC else "strong_skill"
    return Finding(*verdict, auc=auc, low=low, high=high)


def beats_chance(auc: float, low: float) -> bool:
    return auc - CHANCE_WIDENING * (auc - low) > 0.5
