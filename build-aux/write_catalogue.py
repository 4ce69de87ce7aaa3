"""Writes engine/zoo/bkl-catalogue-rows.inc: the models of timm and torchvision, and transformers' published sizes.

Each is made without weights and looked at. It has no kind if it has a module that its family's file does not build.
Needs torch, timm, torchvision and transformers.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import timm
import torch
import torchvision
import transformers
from transformers.core_model_loading import revert_weight_conversion

Traits = dict[str, Any]
Weights = dict[str, torch.Tensor]
Kind = tuple[str, Traits] | None  # the family, and what the weights do not show
Model = tuple[str, Kind, Weights]

ACTIVATIONS = {
    "ReLU": "relu",
    "ReLU6": "relu6",
    "SiLU": "silu",
    "GELU": "gelu",
    "GELUTanh": "gelu_tanh",
    "QuickGELU": "quick_gelu",
    "Hardswish": "hard_swish",
    "Hardsigmoid": "hard_sigmoid",
    "Sigmoid": "sigmoid",
}
PLAIN = "Sequential Identity Dropout DropPath Flatten Linear Conv2d SelectAdaptivePool2d AdaptiveAvgPool2d"

# As in bkl-catalogue.c.
BASE = re.compile(r"^(resnet|vit|swin|convnext|convnextv2|dinov2|dinov2_with_registers)\.|(?<![^.])fc_(?=norm\.)")
UNCOUNTED = re.compile(
    r"^(AuxLogits\.|aux\d\.)?(fc\d?|heads?|head_dist|classifier|classif|last_linear|pooler)\."
    r"((fc|head|dense)\.)?(\d+\.)*(weight|bias)$|(num_batches_tracked|relative_position_index|mask_token)$"
)
POSITIONS = re.compile(r"(pos_embed|pos_embedding|position_embeddings)$")


class NotBuiltError(Exception):
    pass


class WithoutWeights(torch.overrides.TorchFunctionMode):
    """Only blank tensors go to the meta device, since some models work out their widths with the others."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in (torch.empty, torch.zeros, torch.ones):
            return func(*args, **{**(kwargs or {}), "device": "meta"})
        if args and getattr(args[0], "is_meta", False) and re.search(r"[^_]_$", func.__name__):
            return args[0]
        if getattr(func, "__module__", None) == "torch.nn.init":
            return (kwargs or {}).get("tensor")
        return func(*args, **(kwargs or {}))


def fingerprint(weights: Weights) -> tuple[str, int]:
    lines, n_positions = [], 0
    for key, tensor in weights.items():
        name = BASE.sub("", key)
        if POSITIONS.search(name):
            n_positions = tensor.shape[1]
        if not UNCOUNTED.search(name):
            lines.append(
                f"{name} {tensor.shape[0] if tensor.ndim else 0} {tensor.shape[-1] if tensor.ndim > 2 else 0}\n"
            )
    return hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()[:8], n_positions


def only(values: Any) -> Any:
    distinct = set(values)
    if len(distinct) != 1:
        raise NotBuiltError(f"it mixes {distinct}")
    return distinct.pop()


def given(**traits: Any) -> Traits:
    return {name: value for name, value in traits.items() if value}


def kind(module: torch.nn.Module) -> str:
    return type(module).__name__


def allow(model: torch.nn.Module, kinds: str) -> None:
    if others := {kind(module) for module in model.modules()} - {*kinds.split(), *PLAIN.split(), *ACTIVATIONS}:
        raise NotBuiltError(" ".join(sorted(others)))


def activations(module: torch.nn.Module) -> list[str]:
    return [ACTIVATIONS[kind(child)] for child in module.modules() if kind(child) in ACTIVATIONS]


def epsilon(model: torch.nn.Module, norm: type[Any]) -> float:
    return only(module.eps for module in model.modules() if isinstance(module, norm))


def look_at_resnet(model: torch.nn.Module) -> Traits:
    allow(
        model,
        "ResNet BasicBlock Bottleneck BatchNorm2d GroupNorm MaxPool2d AvgPool2d BlurPool2d SEModule EcaModule Conv1d",
    )
    traits = {"act_layer": only(name for name in activations(model) if name != "sigmoid")}
    smoothing = {"BlurPool2d": "blur", "AvgPool2d": "avg"}.get(kind(getattr(model.layer2[0], "aa", model)))
    return traits | given(aa_layer=smoothing, norm_layer="groupnorm" if kind(model.bn1) == "GroupNorm" else None)


def look_at_vit(model: torch.nn.Module) -> Traits:
    allow(
        model,
        "VisionTransformer VisionTransformerDistilled PatchEmbed Block Attention Mlp GluMlp SwiGLU LayerNorm "
        "LayerScale",
    )
    if model.pos_embed is None or model.global_pool not in ("token", "avg") or model.patch_embed.dynamic_img_pad:
        raise NotBuiltError("its positions or its pool")
    if any(getattr(module, "gate_last", False) for module in model.modules()):
        raise NotBuiltError("its gate comes last")
    shown = "avg" if kind(model.fc_norm) != "Identity" or not model.has_class_token else "token"
    return given(
        num_heads=only(block.attn.num_heads for block in model.blocks),
        act_layer=only(activations(model)),
        norm_eps=epsilon(model, torch.nn.LayerNorm),
        global_pool=model.global_pool if model.global_pool != shown else None,
        pool_include_prefix=model.pool_include_prefix,
    )


def look_at_convnext(model: torch.nn.Module) -> Traits:
    allow(
        model,
        "ConvNeXt ConvNeXtStage ConvNeXtBlock Mlp GlobalResponseNormMlp GlobalResponseNorm LayerNorm LayerNorm2d "
        "NormMlpClassifierHead ClassifierHead",
    )
    return {"act_layer": only(activations(model.stages)), "norm_eps": epsilon(model, torch.nn.LayerNorm)}


def describe_stage(blocks: torch.nn.Sequential) -> str:
    """Its stride and activation, as in "2:relu"; and ":noskip" if a block goes without the shortcut that would fit."""
    strides, has_shortcuts, names = [], [], []
    for block in blocks:
        convs = [module for module in block.children() if isinstance(module, torch.nn.Conv2d)]
        names += activations(block.bn1)
        strides.append(max(conv.stride[0] for conv in convs))
        if getattr(block, "has_pw_act", False):
            raise NotBuiltError("a block ends in an activation")
        if strides[-1] == 1 and convs[0].in_channels == convs[-1].out_channels:
            has_shortcuts.append(block.has_skip)
    only([1, *strides[1:]])
    return f"{strides[0]}:{only(names)}{'' if only(has_shortcuts or [True]) else ':noskip'}"


def look_at_mobile(model: torch.nn.Module) -> Traits:
    allow(
        model,
        "EfficientNet MobileNetV3 DepthwiseSeparableConv InvertedResidual EdgeResidual ConvBnAct SqueezeExcite "
        "BatchNormAct2d Conv2dSame",
    )
    if any("s2d" in name or "norm_head" in name for name in model.state_dict()):
        raise NotBuiltError("it has space-to-depth, or a norm in its head")
    gated = [block for stage in model.blocks for block in stage if kind(getattr(block, "se", block)) == "SqueezeExcite"]
    follows = all(activations(block.se.act1) == activations(block.bn1) for block in gated)
    return given(
        act_layer=only([activations(model)[0], activations(model)[-1]]),
        bn_eps=epsilon(model, torch.nn.BatchNorm2d),
        stages=" ".join(describe_stage(stage) for stage in model.blocks),
        se_act=None if follows else only(activations(block.se)[0] for block in gated),
        se_gate=gated and only(activations(block.se)[1] for block in gated),
        pad_type="same" if kind(model.conv_stem) == "Conv2dSame" else None,
    )


TIMM: dict[str, tuple[str, Callable[[torch.nn.Module], Traits]]] = {
    "resnet": ("timm-resnet", look_at_resnet),
    "vision_transformer": ("timm-vit", look_at_vit),
    "deit": ("timm-vit", look_at_vit),
    "convnext": ("timm-convnext", look_at_convnext),
    "efficientnet": ("timm-efficientnet", look_at_mobile),
    "mobilenetv3": ("timm-mobilenetv3", look_at_mobile),
}


def find_kind(name: str, model: torch.nn.Module) -> Kind:
    # RADIO has its own way with position embeddings.
    for module, (family, look_at) in TIMM.items():
        if timm.models.is_model_in_modules(name, [module]) and "radio" not in name:
            try:
                return family, look_at(model)
            except NotBuiltError:
                return None
    return None


def list_timm() -> Iterator[Model]:
    for name in timm.list_models():
        with WithoutWeights():
            model = timm.create_model(name)
        yield name, find_kind(name, model), model.state_dict()


def list_torchvision() -> Iterator[Model]:
    for name in torchvision.models.list_models(torchvision.models):
        with WithoutWeights():
            model = torchvision.models.get_model(name)
        found = ("timm-resnet", {"act_layer": "relu"}) if kind(model) == "ResNet" else None
        yield f"torchvision/{name}", found, model.state_dict()


def list_configs() -> Iterator[tuple[str, transformers.PretrainedConfig]]:
    """transformers names no sizes. These are the ones that the architectures' authors published."""
    for depth, depths in {
        18: [2] * 4,
        26: [2] * 4,
        34: [3, 4, 6, 3],
        50: [3, 4, 6, 3],
        101: [3, 4, 23, 3],
        152: [3, 8, 36, 3],
    }.items():
        basic = {"layer_type": "basic", "hidden_sizes": [64, 128, 256, 512]} if depth in (18, 34) else {}
        yield f"resnet-{depth}", transformers.ResNetConfig(depths=depths, **basic)
    sizes = {
        "tiny": (192, 12, 3),
        "small": (384, 12, 6),
        "base": (768, 12, 12),
        "large": (1024, 24, 16),
        "huge": (1280, 32, 16),
        "giant": (1536, 40, 24),
    }
    for size, (width, depth, n_heads) in sizes.items():
        shape = {"hidden_size": width, "num_hidden_layers": depth, "num_attention_heads": n_heads}
        for patch in {"huge": [14], "giant": []}.get(size, [8, 16, 32]):
            yield (
                f"vit-{size}-patch{patch}",
                transformers.ViTConfig(**shape, intermediate_size=4 * width, patch_size=patch),
            )
        if size not in ("tiny", "huge"):
            shape |= {"image_size": 518, "patch_size": 14, "use_swiglu_ffn": size == "giant"}
            yield f"dinov2-{size}", transformers.Dinov2Config(**shape)
            yield f"dinov2-with-registers-{size}", transformers.Dinov2WithRegistersConfig(**shape)
    for size, (width, depth) in {"tiny": (96, 6), "small": (96, 18), "base": (128, 18), "large": (192, 18)}.items():
        for window in (7, 12):
            heads = [width // 32 << stage for stage in range(4)]
            yield (
                f"swin-{size}-window{window}",
                transformers.SwinConfig(embed_dim=width, depths=[2, 2, depth, 2], num_heads=heads, window_size=window),
            )
    stages = {
        "atto": (40, 2, 6),
        "femto": (48, 2, 6),
        "pico": (64, 2, 6),
        "nano": (80, 2, 8),
        "tiny": (96, 3, 9),
        "small": (96, 3, 27),
        "base": (128, 3, 27),
        "large": (192, 3, 27),
        "xlarge": (256, 3, 27),
        "huge": (352, 3, 27),
    }
    for size, (width, outer, inner) in stages.items():
        layout = {"hidden_sizes": [width << stage for stage in range(4)], "depths": [outer, outer, inner, outer]}
        if outer == 3 and size != "huge":
            yield f"convnext-{size}", transformers.ConvNextConfig(**layout)
        if size not in ("small", "xlarge"):
            yield f"convnextv2-{size}", transformers.ConvNextV2Config(**layout)


def list_transformers() -> Iterator[Model]:
    """Each twice: under the names of its modules, and under those of version 4, with which it is saved."""
    for name, config in list_configs():
        with WithoutWeights():
            model = transformers.AutoModelForImageClassification.from_config(config)
        traits = {"num_attention_heads": config.num_attention_heads} if name.startswith(("vit", "dino")) else {}
        for weights in (model.state_dict(), revert_weight_conversion(model, model.state_dict())):
            yield f"transformers/{name}", (config.model_type, traits), weights


def main() -> None:
    kinds: dict[str, int] = {}
    rows = set()
    for source in (list_timm, list_torchvision, list_transformers):
        for name, found, weights in source():
            mark, n_positions = fingerprint(weights)
            place = "NULL"
            if found is not None:
                traits = json.dumps(found[1]).replace('"', "'")
                place = f"&kinds[{kinds.setdefault(json.dumps([found[0], traits])[1:-1], len(kinds))}]"
            rows.add(f'  {{ "{name}", "{mark}", {n_positions}, {place} }},')
    versions = ", ".join(
        f"{library.__name__} {library.__version__.split('+')[0]}" for library in (timm, torchvision, transformers)
    )
    lines = [f"/* Written by build-aux/write_catalogue.py from {versions}. */", ""]
    lines += ["static const BklKind kinds[] = {", *(f"  {{ {text} }}," for text in kinds), "};", ""]
    lines.append("static const BklCatalogueRow rows[] = {")
    lines += sorted(rows)
    (Path(__file__).parent.parent / "engine/zoo/bkl-catalogue-rows.inc").write_text("\n".join([*lines, "};", ""]))


if __name__ == "__main__":
    main()
