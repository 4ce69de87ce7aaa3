"""Holds Backlit against ONNX Runtime on one full-size torchvision model of each family, from both exporters.

usage: families.py CLI FOLDER [FAMILY...] [--device NAME]

FOLDER keeps the exported files between runs (about 3 GB). The weights are random but calibrated, so nothing is
downloaded. Needs torch, torchvision, onnx, onnxscript and onnxruntime.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import onnxruntime
import torch
import torchvision
from numpy.typing import NDArray
from PIL import Image

FAMILIES = [
    "alexnet",
    "vgg16",
    "resnet50",
    "resnext50_32x4d",
    "regnet_y_400mf",
    "densenet121",
    "squeezenet1_1",
    "googlenet",
    "inception_v3",
    "mobilenet_v2",
    "mobilenet_v3_large",
    "shufflenet_v2_x1_0",
    "efficientnet_b0",
    "convnext_tiny",
    "vit_b_16",
    "swin_t",
]
EXPORTERS = ("script", "dynamo")
LOGITS_TOLERANCE = 1e-4
HEATMAP_TOLERANCE = 1e-2
PHOTOS = sorted((Path(__file__).resolve().parent.parent / "data" / "photos").glob("*.jpg"))

Array: TypeAlias = NDArray[np.float32]


def load_photos(size: int) -> torch.Tensor:
    prepare = torchvision.models.ResNet50_Weights.IMAGENET1K_V1.transforms(crop_size=size, resize_size=size + 32)
    return torch.stack([prepare(Image.open(path).convert("RGB")) for path in PHOTOS])


def build(family: str, photos: torch.Tensor) -> torch.nn.Module:
    """As torchvision initialises them, some models have a head or layer scales of zero, and signals that die out."""
    torch.manual_seed(0)
    options = {"aux_logits": False, "init_weights": False} if family in ("googlenet", "inception_v3") else {}
    model: torch.nn.Module = torchvision.models.get_model(family, **options).requires_grad_(False)
    for name, parameter in model.named_parameters():
        if name.endswith("layer_scale"):
            parameter.fill_(0.3)
        elif not parameter.any():
            parameter.normal_(0, 0.02)
    model.eval()
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
            module.train()
    model(photos)
    return model.eval()


def export(family: str, folder: Path) -> None:
    photos = load_photos(299 if family == "inception_v3" else 224)
    model = build(family, photos)
    folder.mkdir(parents=True, exist_ok=True)
    # The fused kernel of nn.MultiheadAttention has no ONNX form.
    torch.backends.mha.set_fastpath_enabled(False)
    torch.onnx.export(model, (photos[:1],), folder / "script.onnx", dynamo=False, opset_version=17)
    torch.onnx.export(model, (photos[:1],), folder / "dynamo.onnx", dynamo=True, verbose=False)
    np.save(folder / "input.npy", photos[:1].numpy())


def distance(result: Array, expected: Array) -> float:
    return float(np.linalg.norm(result - expected) / np.linalg.norm(expected))


def run_cli(command: list[str], verb: str, model: Path, picture: str = "input.npy") -> tuple[Array, dict[str, Any]]:
    out = model.with_suffix(f".{verb}.npy")
    arguments = [verb, str(model), str(model.parent / picture), "--json", "--npy", str(out)]
    done = subprocess.run([command[0], *arguments, *command[1:]], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return np.load(out), json.loads(done.stdout)


def measure_rounding(command: list[str], model: Path, heatmap: Array) -> float:
    """How far one file's heatmap moves when each number of the input moves to a neighbouring float32."""
    picture = np.load(model.parent / "input.npy")
    distances = []
    for seed in range(4):
        towards = np.random.default_rng(seed).choice(np.array([-np.inf, np.inf], np.float32), picture.shape)
        np.save(model.parent / "nudged.npy", np.nextafter(picture, towards))
        distances.append(distance(run_cli(command, "explain", model, "nudged.npy")[0], heatmap))
    return max(distances)


def judge(command: list[str], folder: Path) -> tuple[bool, str]:
    """Whether the family passes, and its figures."""
    logit_errors, balances, heatmaps = [], [], []
    for exporter in EXPORTERS:
        model = folder / f"{exporter}.onnx"
        runtime = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
        (expected,) = runtime.run(None, {runtime.get_inputs()[0].name: np.load(folder / "input.npy")})
        logit_errors.append(distance(run_cli(command, "predict", model)[0], expected))
        heatmap, report = run_cli(command, "explain", model)
        heatmaps.append(heatmap)
        balances.append(report["account"]["balances"])
    apart = distance(heatmaps[0], heatmaps[1])
    rounding = measure_rounding(command, model, heatmaps[1]) if apart > HEATMAP_TOLERANCE else 0
    passes = max(logit_errors) <= LOGITS_TOLERANCE and all(balances) and apart <= max(HEATMAP_TOLERANCE, 2 * rounding)
    heatmaps_text = f"heatmaps {apart:.0e} apart" + (f" (rounding alone: {rounding:.0e})" if rounding else "")
    account = "balances" if all(balances) else "does not balance"
    return passes, f"logits {max(logit_errors):.0e}, {heatmaps_text}, the account {account}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cli")
    parser.add_argument("folder", type=Path)
    parser.add_argument("families", nargs="*", default=FAMILIES)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    n_failed = 0
    for family in options.families:
        folder = options.folder / family
        if not (folder / "input.npy").exists():
            export(family, folder)
        try:
            passes, figures = judge([options.cli, "--device", options.device], folder)
        except RuntimeError as error:
            passes, figures = False, str(error)
        n_failed += not passes
        print(f"{'ok' if passes else 'FAILED':6} {family:20} {figures}", flush=True)
    print(f"{len(options.families) - n_failed} passed, {n_failed} failed")
    return int(n_failed > 0)


if __name__ == "__main__":
    sys.exit(main())
