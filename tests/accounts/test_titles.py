import pytest

import lendwood
from lendwood.accounts.statements.titles import Title, read_title


@pytest.mark.parametrize(
    ("lines", "firm"),
    [
        (["利润表", "单位：乙公司"], "乙公司"),
        (["乙(上海)有限公司合并利润表"], "乙(上海)有限公司"),
        (["乙集团有限公司", "利润表"], "乙集团有限公司"),
        (["乙公司利润表", "编制单位：乙"], "乙"),
        (["审计单位：丙有限公司", "利润表"], "甲"),
        (["母公司利润表"], "甲"),
        (["合并及公司利润表"], "甲"),
        (["2023年度公司利润表"], "甲"),
        (["利润表", "单位：万元"], "甲"),
    ],
)
def test_a_form_is_the_earlier_firms_unless_it_names_another(lines, firm):
    assert read_title(lines, Title("甲")).firm == firm


def test_a_unit_in_traditional_characters():
    assert read_title(["單位：萬元"], Title()).unit == 1e4


def test_no_outcome_is_observed_in_the_future():
    statements = [{"firm": "A", "period": "2023-12-31", "total_assets": 1}]
    with pytest.raises(lendwood.LendwoodError, match="later than today"):
        lendwood.indicators(statements, observed_until="2199-12-31")
