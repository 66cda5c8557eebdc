"""A sum of trees as an ONNX graph, in double precision throughout."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from lendwood import __version__
from lendwood.export.columns import OUTPUTS, level_numbers, spellings
from lendwood.model.credit_model import CreditModel
from lendwood.trees.forest import LEAF, Forest
from lendwood.wording.messages import LendwoodError

OPSETS = {"": 19, "ai.onnx.ml": 5}  # TreeEnsemble, new in 5, is the first to keep doubles
IR_VERSION = 10
_OUTPUT_KINDS = TensorProto.DOUBLE, TensorProto.STRING, TensorProto.INT64
# The operator needs a tree, so a model that found nothing gets one leaf that adds nothing.
_NO_TREES = Forest(
    starts=np.array([0, 1]),
    column=np.array([LEAF]),
    threshold=np.zeros(1),
    first_child=np.zeros(1, np.int32),
    child_count=np.zeros(1, np.int32),
    share=np.zeros(1),
    cover=np.zeros(1),
    value=np.zeros(1),
)


class Graph:
    """Collects nodes and constants, under names that no input has."""

    def __init__(self, inputs: list[str]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._prefix = "_"
        while any(name.startswith(self._prefix) for name in inputs):
            self._prefix += "_"

    def constant(self, value: Any, dtype: type = np.float64) -> str:
        name = f"{self._prefix}constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def add(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{self._prefix}{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def finite(self, value: str) -> str:
        return self.add("Where", self.add("IsInf", value), self.constant(np.nan), value)

    def beside(self, columns: Iterable[str]) -> str:
        across = self.constant([1], np.int64)
        return self.add("Concat", *(self.add("Unsqueeze", c, across) for c in columns), axis=1)


def build_onnx(model: CreditModel) -> ModelProto:
    ensemble, predictors = model.ensemble, model.schema.predictors
    if ensemble.leaves != "log-odds" or ensemble.combination != "sum":
        raise LendwoodError("export.not_onnx", method=model.method)
    names = _input_names(model.schema.names)
    graph = Graph(names)
    columns, are_sound = zip(
        *(_read(graph, model, *each) for each in enumerate(names)), strict=True
    )
    counts = graph.add("Cast", graph.beside(are_sound), to=TensorProto.INT64)
    sound = graph.add("ReduceSum", counts, graph.constant([1], np.int64), keepdims=0)
    graph.add("Sub", graph.constant(len(names), np.int64), sound, output="doubtful")
    has_pd = graph.add("Greater", sound, graph.constant(0, np.int64))
    pd = _pd(graph, model, _features(graph, model, columns))
    graph.add("Where", has_pd, pd, graph.constant(np.nan), output="pd")
    graph.add("Where", has_pd, _grade(graph, model, pd), graph.constant("", object), output="grade")
    kinds = [TensorProto.STRING if p.levels else TensorProto.DOUBLE for p in predictors]
    inputs, outputs = (
        [helper.make_tensor_value_info(name, kind, ["rows"]) for name, kind in columns]
        for columns in (zip(names, kinds, strict=True), zip(OUTPUTS, _OUTPUT_KINDS, strict=True))
    )
    proto = helper.make_model(
        helper.make_graph(graph.nodes, "lendwood", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*opset) for opset in OPSETS.items()],
        ir_version=IR_VERSION,
        producer_name="lendwood",
        producer_version=__version__,
    )
    helper.set_model_props(proto, {"model_id": model.id, "cutoff": repr(model.cutoff)})
    return proto


def _input_names(columns: list[str]) -> list[str]:
    """An input cannot share its name with an output."""
    names = []
    for name in columns:
        if name in OUTPUTS:
            while name in columns:
                name = f"input_{name}"
        names.append(name)
    return names


def _read(graph: Graph, model: CreditModel, column: int, name: str) -> tuple[str, str]:
    """A column as numbers, and whether each of its cells is sound."""
    predictor = model.schema.predictors[column]
    if not predictor.levels:
        value = graph.finite(name)
        low, high = map(graph.constant, predictor.far_range or (-np.inf, np.inf))
        above = graph.add("GreaterOrEqual", value, low)
        below = graph.add("LessOrEqual", value, high)
        is_sound = graph.add("And", above, below)
        for code in predictor.special:
            is_sound = graph.add("Or", is_sound, graph.add("Equal", value, graph.constant(code)))
        return value, is_sound
    known, count = spellings(predictor), len(predictor.levels)
    level = graph.add(
        "LabelEncoder",
        name,
        domain="ai.onnx.ml",
        keys_strings=list(known),
        values_int64s=list(known.values()),
        default_int64=count,
    )
    numbers = graph.constant([*level_numbers(model, column), np.nan])
    return graph.add("Gather", numbers, level), graph.add(
        "Less", level, graph.constant(count, np.int64)
    )


def _features(graph: Graph, model: CreditModel, columns: Sequence[str]) -> str:
    features = list(columns)
    for column, value in enumerate(columns):
        for code, number in model.ensemble.features.moved_codes(column).items():
            is_code = graph.add("Equal", value, graph.constant(code))
            features[column] = graph.add("Where", is_code, graph.constant(number), features[column])
    for ratio in model.ensemble.features.ratios:
        operator = "Sub" if ratio.operation == "difference" else "Div"
        features.append(
            graph.finite(graph.add(operator, columns[ratio.first], columns[ratio.second]))
        )
    return graph.beside(features)


def _pd(graph: Graph, model: CreditModel, features: str) -> str:
    calibration, one = model.calibration, graph.constant(1)
    forest = model.ensemble.forest if len(model.ensemble.forest) else _NO_TREES
    trees = graph.add("TreeEnsemble", features, **_tree_attributes(forest))
    score = graph.add("Squeeze", trees, graph.constant([1], np.int64))
    score = graph.add("Add", score, graph.constant(model.ensemble.intercepts.sum()))
    log_odds = graph.add("Mul", score, graph.constant(calibration.slope))
    log_odds = graph.add("Add", log_odds, graph.constant(calibration.intercept))
    pd = graph.add("Div", one, graph.add("Add", one, graph.add("Exp", graph.add("Neg", log_odds))))
    return graph.add("Max", pd, graph.constant(calibration.floor))


def _grade(graph: Graph, model: CreditModel, pd: str) -> str:
    across = graph.constant([1], np.int64)
    above = graph.add(
        "Greater", graph.add("Unsqueeze", pd, across), graph.constant(model.grades.upper_pds[:-1])
    )
    place = graph.add(
        "ReduceSum", graph.add("Cast", above, to=TensorProto.INT64), across, keepdims=0
    )
    return graph.add("Gather", graph.constant(model.grades.names, object), place)


def _tree_attributes(forest: Forest) -> dict[str, Any]:
    """TreeEnsemble numbers tests and leaves apart, and wants a test at the root of each tree."""
    is_leaf = forest.column == LEAF
    roots = forest.starts[:-1]
    is_test = ~is_leaf
    is_test[roots] = True  # a tree of one leaf gets a test whose branches both lead to that leaf
    tests = np.flatnonzero(is_test)
    first = np.where(is_leaf[tests], tests, forest.first_child[tests])
    second = first + ~is_leaf[tests]
    test_number = np.cumsum(is_test) - 1
    number = np.where(is_leaf, np.cumsum(is_leaf) - 1, test_number)
    lists = {
        "tree_roots": test_number[roots],
        "nodes_featureids": np.maximum(forest.column[tests], 0),
        "nodes_truenodeids": number[first],
        "nodes_trueleafs": is_leaf[first],
        "nodes_falsenodeids": number[second],
        "nodes_falseleafs": is_leaf[second],
        "nodes_missing_value_tracks_true": forest.share[first] > 0.5,
        "leaf_targetids": np.zeros(is_leaf.sum()),
    }
    tensors = {
        "nodes_modes": np.zeros(len(tests), np.uint8),  # x <= threshold
        "nodes_splits": np.where(is_leaf[tests], 0, forest.threshold[tests]),
        "leaf_weights": forest.value[is_leaf],
    }
    return {
        "domain": "ai.onnx.ml",
        "n_targets": 1,
        **{name: values.astype(np.int64).tolist() for name, values in lists.items()},
        **{name: numpy_helper.from_array(values) for name, values in tensors.items()},
    }
