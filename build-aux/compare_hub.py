"""Compares Backlit's outputs for models of the hub, or saved folders, with those of transformers and timm.

Prints the largest difference for the library's own preprocessed input, and for the picture itself; and how far the
default map lies from that of PyTorch's export to ONNX. Needs torch, timm, transformers, onnxscript and Pillow.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from PIL import Image

TOLERANCE = 1e-4  # of the largest output
MAP_TOLERANCE = 1e-3  # of the map's norm


class OneOutput(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        outputs = self.model(pixels)
        return outputs.logits if "logits" in outputs else outputs.pooler_output


def load(name: str, picture: Image.Image) -> tuple[torch.nn.Module, torch.Tensor]:
    """The library's model, and the picture as it prepares it."""
    config = json.loads(Path(transformers.utils.cached_file(name, "config.json")).read_text())
    if "architecture" in config:
        model = timm.create_model(f"{'local-dir' if Path(name).is_dir() else 'hf-hub'}:{name}", pretrained=True).eval()
        return model, timm.data.create_transform(**timm.data.resolve_model_data_config(model))(picture)[None]
    pixels = transformers.AutoImageProcessor.from_pretrained(name, backend="pil")(picture, return_tensors="pt")
    return OneOutput(
        getattr(transformers, config["architectures"][0]).from_pretrained(name)
    ).eval(), pixels.pixel_values


def ask_backlit(scratch: Path, *command: str | Path) -> torch.Tensor:
    subprocess.run([*command, "--npy", scratch / "answer.npy"], check=True, capture_output=True)
    return torch.from_numpy(np.load(scratch / "answer.npy"))


@torch.no_grad()
def compare(cli: Path, name: str, picture: Path, scratch: Path) -> bool:
    model, pixels = load(name, Image.open(picture).convert("RGB"))
    expected = model(pixels)
    ours, array, exported = name if Path(name).is_dir() else f"hf:{name}", scratch / "input.npy", scratch / "model.onnx"
    np.save(array, pixels.numpy())
    from_array, from_picture = (
        float((ask_backlit(scratch, cli, "predict", ours, source) - expected).abs().max())
        for source in (array, picture)
    )

    # An embedding's largest number is explained as a logit. The rules ask only whether the input is centred.
    torch.onnx.export(model, (pixels,), exported, verbose=False)
    question = ["--task", "classify", "--normalise", "imagenet", "--target", f"#{int(expected.argmax())}"]
    built, read = (ask_backlit(scratch, cli, "explain", source, array, *question) for source in (ours, exported))
    largest, apart = float(expected.abs().max()), float((built - read).norm() / read.norm())
    print(f"{name}: {from_array:.1e} from the array, {from_picture:.1e} from the picture, of {largest:.1f};", end=" ")
    print(f"the maps are {apart:.1e} apart", flush=True)
    return max(from_array, from_picture) <= TOLERANCE * largest and apart <= MAP_TOLERANCE


def main() -> None:
    root = Path(__file__).parent.parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="OWNER/NAME, or a folder")
    parser.add_argument("--cli", type=Path, default=root / "build/app/backlit-cli")
    parser.add_argument("--picture", type=Path, default=root / "data/photos/cat.jpg")
    options = parser.parse_args()
    differing = []
    for name in options.models:
        with tempfile.TemporaryDirectory() as scratch:
            if not compare(options.cli, name, options.picture, Path(scratch)):
                differing.append(name)
    if differing:
        raise SystemExit(f"These differ: {', '.join(differing)}")


if __name__ == "__main__":
    main()
