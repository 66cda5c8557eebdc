from string import Formatter

import pytest

from lendwood.validation import findings


@pytest.mark.parametrize("code", findings._SENTENCES)
def test_both_languages_give_the_same_figures(code):
    level, *sentences = findings._SENTENCES[code]
    english, chinese = (
        {(name, form) for _, name, form, _ in Formatter().parse(text) if name} for text in sentences
    )
    assert english == chinese
    assert level in findings.LEVELS
