"""Shows why a vision model decided as it did.

    model = backlit.open("hf:timm/resnet18.a1_in1k")
    answer = model.explain("cat.jpg")
    answer.target.label, answer.relevance, answer.save("map.png")

Keyword options are those of backlit-cli, with underscores for hyphens.
"""

from ._answer import Answer, Class, Drawing, Prediction
from ._attribute import attribute
from ._errors import (
    BacklitWarning,
    DeviceError,
    Error,
    InputError,
    ModelError,
    OutputError,
    QuestionError,
    UsageError,
)
from ._library import VERSION as __version__
from ._model import Model, open

__all__ = [
    "Answer",
    "BacklitWarning",
    "Class",
    "DeviceError",
    "Drawing",
    "Error",
    "InputError",
    "Model",
    "ModelError",
    "OutputError",
    "Prediction",
    "QuestionError",
    "UsageError",
    "__version__",
    "attribute",
    "open",
]
