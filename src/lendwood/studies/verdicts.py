"""What a validation or a comparison amounts to."""

from collections.abc import Sequence

from lendwood.model.calibration import Calibration
from lendwood.schema.dataset import Dataset
from lendwood.schema.firms import firm_keys
from lendwood.schema.texts import read_texts
from lendwood.studies.comparison.results import MethodResult
from lendwood.studies.training.results import Challenger, Validation
from lendwood.validation.results import Lead
from lendwood.validation.skill import beats_chance, skill
from lendwood.validation.synthetic import has_synthetic_rows
from lendwood.wording.findings import Finding

FEW_RISKY_FIRMS = 30
MATERIAL_FALL = 0.05  # of the AUC, out of time


def data_findings(dataset: Dataset, leaks: Sequence[str]) -> list[Finding]:
    risky = dataset.truth.take(dataset.risky)
    found = [Finding("alarm", "leak", column=column) for column in leaks]
    if has_synthetic_rows(dataset.values, dataset.risky):
        found.append(Finding("alarm", "synthetic_rows"))
    if (firm := dataset.firm_column) and dataset.firms_repeat:
        blanks = firm_keys(read_texts(dataset.table, firm.name).gather(dataset.rows)).null_count()
        found += [Finding("alarm", "blank_ids", count=blanks, column=firm.name)] * (
            20 * blanks > len(dataset)
        )
    if dataset.copied_rows:
        code = "copied_firms" if dataset.firm_column else "copied_rows"
        found.append(Finding("note", code, count=dataset.copied_rows))
    if (count := risky.firm_count) < FEW_RISKY_FIRMS:
        found.append(Finding("warning", "few_risky", count=count))
    return found


def cast_doubt(findings: Sequence[Finding]) -> bool:
    """Whether the `data_findings` mean that no figure can be trusted."""
    return any(found.level == "alarm" for found in findings)


def training_findings(validation: Validation, calibration: Calibration) -> list[Finding]:
    figures, chosen = validation.performance, validation.decisions.chosen
    auc, found = figures.auc, []
    if validation.random_folds:
        found.append(
            Finding("note", "optimistic_folds", random=validation.random_folds.auc, auc=auc)
        )
    if later := validation.out_of_time:
        then = later.performance
        if then.auc < auc - MATERIAL_FALL and then.auc_interval[1] < auc:
            found.append(
                Finding(
                    "warning", "worse_out_of_time", period=later.period, auc=auc, later=then.auc
                )
            )
    if validation.challenger:
        found += _challenge(validation.challenger, auc)
    if chosen.refused > 0.95 or chosen.type_ii_error > 0.95:
        found.append(
            Finding("warning", "one_sided_cutoff", cutoff=chosen.cutoff, refused=chosen.refused)
        )
    if calibration.anchored:
        found.append(
            Finding("note", "anchored", rate=calibration.default_rate, sample=figures.risky_rate)
        )
    else:
        found.append(Finding("note", "not_anchored", rate=calibration.default_rate))
    return found


def comparison_verdict(best: MethodResult, leads: Sequence[Lead], is_doubtful: bool) -> Finding:
    """`leads` are those of `best`, closest first."""
    low, high = best.auc_interval
    if not beats_chance(best.auc, low):
        return Finding(
            "alarm", "none_has_skill", method=best.method, auc=best.auc, low=low, high=high
        )
    if is_doubtful:
        return skill(best.auc, best.auc_interval, is_doubtful)
    if not leads:
        return Finding("good", "one_method", method=best.method, auc=best.auc, low=low, high=high)
    lead = next((lead for lead in leads if lead.within_noise), leads[0])
    return Finding(
        *(("note", "lead_within_noise") if lead.within_noise else ("good", "clear_lead")),
        method=lead.method,
        over=lead.over,
        difference=lead.difference,
        low=lead.interval[0],
        high=lead.interval[1],
    )


def comparison_findings(best: MethodResult, leads: Sequence[Lead]) -> list[Finding]:
    return [
        Finding("note", "scorecard_as_good", scorecard=best.auc - lead.difference, auc=best.auc)
        for lead in leads
        if lead.over == "scorecard" and lead.within_noise
        if beats_chance(best.auc, best.auc_interval[0])
    ]


def _challenge(challenger: Challenger, auc: float) -> list[Finding]:
    theirs, lead = challenger.performance, challenger.lead
    if lead.interval[0] > 0 or not beats_chance(theirs.auc, theirs.auc_interval[0]):
        return []
    kind = ("note", "scorecard_as_good") if lead.within_noise else ("warning", "scorecard_better")
    return [Finding(*kind, scorecard=theirs.auc, auc=auc)]
