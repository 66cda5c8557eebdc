from lendwood.estimators.credit import ScorecardClassifier as ScorecardClassifier
from lendwood.estimators.credit import TunedRSRABClassifier as TunedRSRABClassifier
from lendwood.estimators.paper import C45Classifier as C45Classifier
from lendwood.estimators.paper import RandomSubspaceClassifier as RandomSubspaceClassifier
from lendwood.estimators.paper import RealAdaBoostClassifier as RealAdaBoostClassifier
from lendwood.estimators.paper import RSRABClassifier as RSRABClassifier
from lendwood.export.writing import export_model as export_model
from lendwood.model.credit_model import CreditModel as CreditModel
from lendwood.model.credit_model import load as load
from lendwood.wording.messages import LendwoodError as LendwoodError
from lendwood.wording.messages import LendwoodWarning as LendwoodWarning
from lendwood.workflows.compare import compare as compare
from lendwood.workflows.demo.steps import demo as demo
from lendwood.workflows.indicators import indicators as indicators
from lendwood.workflows.indicators import indicators_template as indicators_template
from lendwood.workflows.inspect import inspect as inspect
from lendwood.workflows.monitor import monitor as monitor
from lendwood.workflows.portfolio import portfolio as portfolio
from lendwood.workflows.price import price as price
from lendwood.workflows.recalibrate import recalibrate as recalibrate
from lendwood.workflows.score import score as score
from lendwood.workflows.train import train as train

__version__: str
