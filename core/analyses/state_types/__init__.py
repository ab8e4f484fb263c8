"""Community state types: train a classifier, explain it, and apply it to other studies."""

from core.analyses.state_types.classify import Classification
from core.analyses.state_types.given_files import load_model
from core.analyses.state_types.model import Model
from core.analyses.state_types.split import PARTS

__all__ = ["PARTS", "Classification", "Model", "load_model"]
