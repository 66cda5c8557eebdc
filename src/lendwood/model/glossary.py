"""The paper's four factor groups (its Table 1). The catalogue has the indicators' names."""

_COLUMNS = {
    "applicant": """R1 R2 R3 R4 R5 R6 R7 R8 leverage log_assets asset_turnover interest_cover
        retained_earnings_to_assets cash_flow_to_liabilities revenue_growth negative_equity altman_z
        leverage_change leverage_earlier R1_change R1_earlier R7_change R7_earlier""",
    "counterparty": "R9 R10 R11 R12 chain_default_share",
    "items": "R13 R14 R15 inventory_days",
    "operation": "R16 R17 R18 core_sales_share core_months",
}
_GROUPS = {column: group for group, columns in _COLUMNS.items() for column in columns.split()}
PAPERS = tuple(f"R{number}" for number in range(1, 19))


def group_of(column: str) -> str:
    return _GROUPS.get(column, "other")
