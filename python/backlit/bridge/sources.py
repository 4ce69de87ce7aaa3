"""Has timm, transformers or torchvision build the model that a folder, a name or a file of weights stands for."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from torch import nn

from . import Refusal, Size
from .checkpoints import Weights, check_loader, read_weights
from .describe import Network, describe, describe_plain

HUB_FILES = ["config.json", "preprocessor_config.json"]
HUB_WEIGHTS = (
    ["model*.safetensors", "model.safetensors.index.json"],
    ["pytorch_model*.bin", "pytorch_model.bin.index.json"],
)

# What a training module keeps beside its network.
TRAINING_KEY = re.compile(r"loss|criterion|metric|num_batches_tracked")

# What older versions of transformers saved, and no answer depends on.
SPARE_KEY = re.compile(r"num_batches_tracked|position_ids|position_index|coords_table|attn_mask|mask_token|pooler\.")


def _download(name: str) -> Path:
    import huggingface_hub

    repository, _, revision = name.partition("@")
    for patterns in HUB_WEIGHTS:
        folder = Path(
            huggingface_hub.snapshot_download(
                repository, revision=revision or None, allow_patterns=HUB_FILES + patterns
            )
        )
        if any(folder.glob(patterns[0])):
            break
    return folder


def _load_transformers(folder: Path, config: dict[str, Any]) -> nn.Module:
    import transformers

    # A kernel on the hub is code too.
    if re.search(r'_implementation\w*": *(\{[^}]*)?"[^"]*/', json.dumps(config)):
        raise Refusal("Its config.json asks for a kernel from the hub, and Backlit runs no code from there.")
    name = (config.get("architectures") or ["AutoModel"])[0]
    kind = getattr(transformers, name, None)
    if not isinstance(kind, type) or not (name == "AutoModel" or issubclass(kind, transformers.PreTrainedModel)):
        raise Refusal(
            f"transformers {transformers.__version__} has no “{name}”, and Backlit runs no code from a model's files. "
            "Update transformers, or load the model yourself and give the module to backlit.open() in Python."
        )
    loader: Any = kind
    module, facts = loader.from_pretrained(folder, trust_remote_code=False, weights_only=True, output_loading_info=True)
    if wrong := sorted(map(str, [*facts["missing_keys"], *facts["mismatched_keys"]])):
        raise Refusal(f"It lacks weights that {name} needs, such as “{wrong[0]}”.")
    if unused := sorted(key for key in facts["unexpected_keys"] if not SPARE_KEY.search(key)):
        raise Refusal(f"It has weights for which {name} has no place, such as “{unused[0]}”.")
    return module.float()


def _load_folder(folder: Path, size: Size | None) -> Network:
    config = json.loads((folder / "config.json").read_text(encoding="utf-8-sig"))
    if not any(folder.glob("*.safetensors")):
        check_loader()
    if "architecture" not in config:
        return describe(_load_transformers(folder, config), size)
    import timm

    module = timm.create_model(f"local-dir:{folder}", pretrained=True)
    if size is not None and module.pretrained_cfg.get("fixed_input_size"):
        module = timm.create_model(f"local-dir:{folder}", pretrained=True, img_size=size)
    return describe(module, size)


def _check_torchvision(name: str) -> None:
    from torchvision import models

    if name not in models.list_models(models) + models.list_models(models.segmentation):
        raise Refusal(f"torchvision has no classifier or segmenter “{name}”.")


def _load_torchvision(text: str, size: Size | None) -> Network:
    """By "NAME" or "NAME.WEIGHTS"."""
    from torchvision import models

    name, _, tag = text.partition(".")
    _check_torchvision(name)
    check_loader()
    choices = models.get_model_weights(name).__members__
    if (weights := choices.get(tag.upper() or "DEFAULT")) is None:
        raise Refusal(f"{name} has no weights “{tag}”. Choose one of: {', '.join(choices)}.")
    steps = weights.transforms()
    resized = steps.resize_size[0]
    side = getattr(steps, "crop_size", [resized])[0]
    network = describe_plain(models.get_model(name, weights=weights, progress=False), size or (side, side))
    network.title, network.preprocess = name, steps
    network.settings = {
        "fit": f"crop:{side / resized}" if hasattr(steps, "crop_size") else "stretch",
        "filter": steps.interpolation.value,
        "antialias": True,
        "bgr": False,
        "mean": steps.mean,
        "std": steps.std,
        "labels": weights.meta["categories"],
    }
    return network


def _find_builder(architecture: str, size: Size | None, weights: Weights) -> Callable[..., nn.Module]:
    library, _, name = architecture.rpartition("/")
    if library == "torchvision":
        from torchvision import models

        _check_torchvision(name)
        options: dict[str, Any] = {}
        if name in ("googlenet", "inception_v3"):
            # The pretrained ones, which are those that people fine-tune, rescale their input.
            has_aux = any(re.search(r"(^|\.)(aux1|AuxLogits)\.", key) for key in weights)
            options = {"transform_input": True, "init_weights": False, "aux_logits": has_aux}
        elif name in models.list_models(models.segmentation):
            options = {"weights_backbone": None, "aux_loss": any("aux_classifier." in key for key in weights)}
        elif name.startswith("vit_") and size is not None:
            options = {"image_size": size[0]}
        return lambda in_chans=3, **changes: models.get_model(name, **options, **changes)
    import timm

    if library not in ("", "timm") or not timm.is_model(name):
        raise Refusal(f"timm {timm.__version__} has no “{architecture}”. Give timm's name, or torchvision/NAME.")
    is_fixed = size is not None and timm.get_pretrained_cfg_value(name, "fixed_input_size")
    return lambda **changes: timm.create_model(name, **({"img_size": size} if is_fixed else {}), **changes)


def _strip_prefix(weights: Weights, wanted: Weights) -> Weights:
    """The prefix is the one under which most of the network's keys are found."""
    weights = {key.replace("_orig_mod.", ""): tensor for key, tensor in weights.items()}
    first = next(iter(wanted))
    prefixes = [key.removesuffix(first) for key in weights if key == first or key.endswith(f".{first}")] or [""]
    prefix = max(prefixes, key=lambda prefix: sum(prefix + key in weights for key in wanted))
    stripped = {key.removeprefix(prefix): tensor for key, tensor in weights.items()}
    return {key: tensor for key, tensor in stripped.items() if key in wanted or not TRAINING_KEY.search(key)}


def _load_weights(path: Path, architecture: str, size: Size | None) -> Network:
    """The numbers of classes and of channels are those by which the file differs from the usual network."""
    weights = read_weights(path)
    build = _find_builder(architecture, size, weights)
    usual = build().state_dict()
    weights = _strip_prefix(weights, usual)
    changes = {}
    for key, tensor in usual.items():
        found = weights[key].shape if key in weights else tensor.shape
        if len(found) == tensor.ndim > 1 and found[0] != tensor.shape[0]:
            changes["num_classes"] = found[0]
        elif len(found) == tensor.ndim == 4 and found[1] != tensor.shape[1] == 3:
            changes["in_chans"] = found[1]
    module = build(**changes)
    try:
        missing, unused = module.load_state_dict(weights, strict=False)
    except RuntimeError as cause:
        reason = str(cause).splitlines()[-1].strip()
        raise Refusal(f"Its weights do not fit {architecture}. Check --architecture and --size. ({reason})") from cause
    if missing or unused:
        fault = f"it lacks “{missing[0]}”" if missing else f"“{unused[0]}” has no place there"
        raise Refusal(f"Its weights are not those of {architecture}: {fault}. Check --architecture.")
    # How it was trained is not known, so it gets no preprocessing.
    network = describe_plain(module, size)
    if network.guesses_size and hasattr(module, "pretrained_cfg"):
        network.size = tuple(module.pretrained_cfg["input_size"][1:])
    elif network.guesses_size and architecture == "torchvision/inception_v3":
        network.size = (299, 299)
    return network


def load(source: str, architecture: str | None, size: Size | None) -> Network:
    if source.startswith("torchvision:"):
        return _load_torchvision(source.removeprefix("torchvision:"), size)
    path = _download(source.removeprefix("hf:")) if source.startswith("hf:") else Path(source).absolute()
    if path.is_dir():
        return _load_folder(path, size)
    if architecture is None:
        raise Refusal("It holds weights without their network. Name that with --architecture.")
    return _load_weights(path, architecture, size)
