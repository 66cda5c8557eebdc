import inspect
from decimal import Decimal

import pytest

import lendwood
from lendwood import LendwoodError
from lendwood.cli.commands import COMMANDS
from tests.accounts.statements import statements
from tests.panels import firms

FUNCTIONS = [name for name in lendwood.__all__ if name.islower()]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_keyword_is_in_the_signature_and_the_help(name):
    function = getattr(lendwood, name)
    parameters = inspect.signature(function).parameters
    assert {"log", "lang"} <= set(parameters)
    assert all(p.kind is not p.VAR_KEYWORD for p in parameters.values())
    assert all(f"\n{keyword}" in function.__doc__ for keyword in parameters)
    with pytest.raises(LendwoodError, match=rf"{name}\(\) has no keyword 'lagn'.*mean 'lang'"):
        function(lagn="en")


@pytest.mark.parametrize("name", sorted(set(COMMANDS) - {"serve", "app"}))
def test_the_command_has_the_functions_options(name):
    function = getattr(lendwood, "export_model" if name == "export" else name)
    options = {parameter.name for parameter in COMMANDS[name].parser().params}
    assert options ^ set(inspect.signature(function).parameters) <= {
        "log",
        "run",
        "json",
        "template",
    }


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ((), {}, r"train\(\) needs its 'data'"),
        (("a.csv", "status"), {}, "takes 'data' by position"),
        (("a.csv",), {"data": "b.csv"}, "once each"),
        (("a.csv",), {"seed": "7"}, "seed= must be a whole number, not '7'"),
        (("a.csv",), {"cutoff": "2%"}, "cutoff= must be a number, not '2%'"),
        (("a.csv",), {"ratios": "no"}, "ratios= must be True or False"),
    ],
)
def test_a_wrong_call_is_a_plain_error(arguments, keywords, message):
    with pytest.raises(LendwoodError, match=message):
        lendwood.train(*arguments, **keywords)


def test_every_function_logs_only_when_asked(tmp_path, capsys):
    data, path = firms(200).with_columns(exposure=1000), tmp_path / "m"
    model = lendwood.train(data, target="risky", risky=1, method="dt", output=path)
    calls = {
        lendwood.inspect: (data,),
        lendwood.indicators: (statements(),),
        lendwood.load: (path,),
        lendwood.score: (model, data, tmp_path / "out.csv"),
        lendwood.monitor: (model, data),
        lendwood.portfolio: (model.score(data),),
        lendwood.export_model: (model, tmp_path / "m.sql"),
        model.score: (data,),
        model.explain: (data,),
    }
    for function, arguments in calls.items():
        lines = []
        function(*arguments, log=lines.append)
        function(*arguments)
        assert lines, function
        assert all(type(line) is str for line in lines)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("given", "problem"),
    [({"log": True}, "log= must be a function"), ({"report": False}, "report= must be a path")],
)
def test_a_value_of_the_wrong_kind_is_named(given, problem):
    with pytest.raises(LendwoodError, match=problem):
        lendwood.train(firms(), risky=1, **given)


def test_other_numbers_and_none_for_off_are_understood():
    model = lendwood.train(firms(200), risky=1, method="dt", cutoff=Decimal("0.4"))
    assert model.cutoff == 0.4
    assert "reason_1" not in model.score(firms(2), reasons=None)


def test_a_caller_can_raise_our_error():
    assert str(LendwoodError("No such firm.")) == "No such firm."


def test_the_keys_of_causes_are_the_same_in_every_language(monkeypatch):
    english = lendwood.indicators(statements()).causes
    monkeypatch.setenv("LENDWOOD_LANG", "zh")
    assert lendwood.indicators(statements()).causes == english != {}
