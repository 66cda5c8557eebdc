"""The paper's four factor groups (its Table 1). The catalogue has the indicators' names."""

_NUMBERS = {
    "applicant": range(1, 9),
    "counterparty": range(9, 13),
    "items": range(13, 16),
    "operation": range(16, 19),
}
_GROUPS = {f"R{number}": group for group, numbers in _NUMBERS.items() for number in numbers}


def group_of(column: str) -> str:
    return _GROUPS.get(column, "other")
