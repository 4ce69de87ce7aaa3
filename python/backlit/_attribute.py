"""An explanation function in the form that Quantus calls."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._errors import UsageError
from ._library import Floats
from ._model import Model, Source
from ._pictures import to_array


def attribute(
    model: Source | Model,
    inputs: Any,
    targets: Any = None,
    *,
    settings: Mapping[str, Any] | None = None,
    device: object = None,
    **options: Any,
) -> Floats:
    """The maps of a batch of preprocessed inputs, as N × 1 × height × width. Each has its target, or all have one.

    `options` go to `Model.explain`, and `settings` to `open` if the model is not open yet. `device` is where Quantus
    runs its module, and has no say here.
    """
    batch = to_array(inputs)
    classes = [None] * len(batch) if targets is None else to_array(targets).reshape(-1).tolist()
    if batch.ndim != 4 or len(classes) not in (1, len(batch)):
        raise UsageError(
            f"The inputs have the shape {batch.shape}, for {len(classes)} targets. Give a batch, with one each."
        )
    if not isinstance(model, Model):
        size: dict[str, Any] = {"size": batch.shape[-2:]} if callable(model) else {}
        model = Model(model, **{"progress": False, **size, **(settings or {})})
    answers = (model.explain(batch[i], target=classes[i % len(classes)], **options) for i in range(len(batch)))
    return np.stack([answer.map[None] for answer in answers])
