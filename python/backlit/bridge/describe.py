"""Finds what a module takes and gives, and the preprocessing and labels that its library has for it."""

import copy
import inspect
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

from . import Refusal, Size, sum_up

USUAL_SIZE = (224, 224)

# Of a model that gives several tensors, the first of these is explained.
OUTPUTS = ("logits", "out", "image_embeds", "predicted_depth", "pooler_output", "last_hidden_state")


@dataclass
class Network:
    module: nn.Module
    """It is ours to change."""
    title: str
    channels: int
    size: Size
    run: Callable[[torch.Tensor], Any]
    preprocess: Callable[[Any], torch.Tensor] | None = None
    """The library's own, from a PIL image to channels × height × width."""
    settings: dict[str, Any] = field(default_factory=dict)
    """As in MODEL.backlit.json."""
    configs: dict[str, str] = field(default_factory=dict)
    """Files to lie beside the model."""
    guesses_size: bool = False


def choose_outputs(result: Any) -> dict[str, torch.Tensor]:
    """By their names in the export. Only a detector has a second one."""
    if isinstance(result, Mapping):
        tensors = {name: value for name, value in result.items() if isinstance(value, torch.Tensor)}
        name = next((name for name in OUTPUTS if name in tensors), None)
        if name is not None or len(tensors) == 1:
            return {key: tensors[key] for key in (name or next(iter(tensors)), "pred_boxes") if key in tensors}
    elif isinstance(result, torch.Tensor):
        return {"output": result}
    elif isinstance(result, list | tuple) and result and isinstance(result[0], torch.Tensor):
        return {"output": result[0]}
    raise Refusal("It gives no tensor to explain. Wrap it in a module whose forward() returns one.")


def copy_module(module: Any) -> nn.Module:
    """The user's own keeps its device, its precision and its mode."""
    while isinstance(module, nn.DataParallel | nn.parallel.DistributedDataParallel) or hasattr(module, "_orig_mod"):
        module = module._orig_mod if hasattr(module, "_orig_mod") else module.module
    try:
        return copy.deepcopy(module).to("cpu", torch.float32)
    except (RuntimeError, TypeError) as cause:
        raise Refusal(f"It cannot be copied. ({sum_up(cause)})") from cause


def describe_plain(module: nn.Module, size: Size | None) -> Network:
    first = next((layer for layer in module.modules() if isinstance(layer, nn.Conv2d)), None)
    own = getattr(module, "image_size", None) or getattr(getattr(module, "patch_embed", None), "img_size", None)
    own = (own, own) if isinstance(own, int) else own
    known = size or ((own[0], own[1]) if own else None)
    channels = first.in_channels if first else 3
    module.eval()
    run: Callable[..., Any] = module.forward
    if module._forward_pre_hooks or module._forward_hooks:
        # The exporter would run the root's hooks and the probe would not, so they move to a twin that both call.
        run = copy.copy(module).__call__
        module._forward_pre_hooks, module._forward_hooks = OrderedDict(), OrderedDict()
    return Network(module, type(module).__name__, channels, known or USUAL_SIZE, run, guesses_size=not known)


def _find_timm_labels(module: Any) -> list[str] | None:
    import timm.data

    labels = module.pretrained_cfg.get("label_names")
    n_classes = getattr(module, "num_classes", 0)
    if labels is None and n_classes == module.pretrained_cfg.get("num_classes"):
        subset = timm.data.infer_imagenet_subset(module)
        if subset is not None:
            info = timm.data.ImageNetInfo(subset)
            labels = [info.index_to_description(i) for i in range(n_classes)]
    return labels if isinstance(labels, list) and len(labels) == n_classes else None


def _describe_timm(module: Any, size: Size | None) -> Network:
    import timm.data

    config, names = timm.data.resolve_model_data_config(module), module.pretrained_cfg
    network = describe_plain(module, size)
    if network.guesses_size:
        network.size, network.guesses_size = tuple(config["input_size"][1:]), False
    network.title = ".".join(filter(None, [names.get("architecture"), names.get("tag")])) or network.title
    network.settings = {
        "fit": f"{'squash' if config['crop_mode'] == 'squash' else 'crop'}:{min(config['crop_pct'], 1)}",
        "filter": config["interpolation"],
        "antialias": True,
        "bgr": False,
        "labels": _find_timm_labels(module),
    }
    if len(config["mean"]) == network.channels:
        network.settings |= {"mean": config["mean"], "std": config["std"]}
        network.preprocess = timm.data.create_transform(**config | {"input_size": (network.channels, *network.size)})
    return network


def _measure_normalisation(network: Network, preprocess: Callable[[Any], torch.Tensor]) -> dict[str, Any]:
    """From what black and white become, which holds for any class of processor."""
    from PIL import Image

    mode = "L" if network.channels == 1 else "RGB"
    black, white = (preprocess(Image.new(mode, (64, 64), colour)).double() for colour in ("black", "white"))
    black, white = (tensor[:, tensor.shape[1] // 2, tensor.shape[2] // 2] for tensor in (black, white))
    if not bool((white > black).all()):
        return {}
    pairs = {"mean": -black / (white - black), "std": 1 / (white - black)}
    return {name: [float(f"{value:.6g}") + 0 for value in values.tolist()] for name, values in pairs.items()}


def _describe_transformers(module: Any, size: Size | None) -> Network:
    import transformers
    from PIL import Image

    if "pixel_values" not in inspect.signature(module.forward).parameters:
        raise Refusal(f"{type(module).__name__} takes no pictures.")
    config = getattr(module.config, "vision_config", module.config)
    side = getattr(config, "image_size", None)
    network = describe_plain(module, size or ((side, side) if isinstance(side, int) else side and tuple(side)))
    forward: Any = module.get_image_features if hasattr(module, "get_text_features") else network.run
    network.run = lambda pixels: forward(pixel_values=pixels)
    network.title = module.name_or_path.rstrip("/").rpartition("/")[2] or network.title
    module.set_attn_implementation("eager")
    module.config.architectures = [type(module).__name__]
    network.configs["config.json"] = module.config.to_json_string(use_diff=False)
    try:
        processor = transformers.AutoImageProcessor.from_pretrained(module.name_or_path, trust_remote_code=False)
    except (OSError, ValueError):
        # The engine then treats it as any model that does not say how pictures are prepared.
        return network

    def preprocess(picture: Any) -> torch.Tensor:
        return processor(picture, return_tensors="pt")["pixel_values"][0]

    own = tuple(preprocess(Image.new("L" if network.channels == 1 else "RGB", (64, 64))).shape[1:])
    network.size, network.guesses_size = size or own, False
    network.preprocess = preprocess if network.size == own else None
    network.settings = _measure_normalisation(network, preprocess)
    network.configs["preprocessor_config.json"] = processor.to_json_string()
    return network


def describe(module: nn.Module, size: Size | None) -> Network:
    """`size` is the user's choice, if there is one."""
    if any(kind.__module__ == "transformers.modeling_utils" for kind in type(module).__mro__):
        return _describe_transformers(module, size)
    return _describe_timm(module, size) if hasattr(module, "pretrained_cfg") else describe_plain(module, size)
