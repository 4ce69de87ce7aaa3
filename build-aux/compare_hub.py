"""Compares Backlit's logits for models of the hub, or saved folders, with those of transformers and timm.

Prints the largest difference for the library's own preprocessed input, and for the picture itself.
Needs torch, timm, transformers and Pillow.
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

TOLERANCE = 1e-4  # of the largest logit


@torch.no_grad()
def ask_library(name: str, picture: Image.Image) -> tuple[torch.Tensor, torch.Tensor]:
    """The preprocessed picture and its logits."""
    if "architecture" in json.loads(Path(transformers.utils.cached_file(name, "config.json")).read_text()):
        model = timm.create_model(f"{'local-dir' if Path(name).is_dir() else 'hf-hub'}:{name}", pretrained=True).eval()
        pixels = timm.data.create_transform(**timm.data.resolve_model_data_config(model))(picture)[None]
        return pixels, model(pixels)
    pixels = transformers.AutoImageProcessor.from_pretrained(name, backend="pil")(picture, return_tensors="pt")
    model = transformers.AutoModelForImageClassification.from_pretrained(name).eval()
    return pixels.pixel_values, model(**pixels).logits


def ask_backlit(cli: Path, name: str, source: Path, scratch: Path) -> torch.Tensor:
    model = name if Path(name).is_dir() else f"hf:{name}"
    subprocess.run([cli, "predict", model, source, "--npy", scratch / "logits.npy"], check=True, capture_output=True)
    return torch.from_numpy(np.load(scratch / "logits.npy"))


def main() -> None:
    root = Path(__file__).parent.parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="OWNER/NAME, or a folder")
    parser.add_argument("--cli", type=Path, default=root / "build/app/backlit-cli")
    parser.add_argument("--picture", type=Path, default=root / "data/photos/cat.jpg")
    options = parser.parse_args()
    differing = []
    for name in options.models:
        pixels, expected = ask_library(name, Image.open(options.picture).convert("RGB"))
        with tempfile.TemporaryDirectory() as folder:
            array = Path(folder) / "input.npy"
            np.save(array, pixels.numpy())
            from_array, from_picture = (
                float((ask_backlit(options.cli, name, source, Path(folder)) - expected).abs().max())
                for source in (array, options.picture)
            )
        largest = float(expected.abs().max())
        print(f"{name}: {from_array:.1e} from the array, {from_picture:.1e} from the picture, of {largest:.1f}")
        if not max(from_array, from_picture) <= TOLERANCE * largest:
            differing.append(name)
    if differing:
        raise SystemExit(f"These differ: {', '.join(differing)}")


if __name__ == "__main__":
    main()
