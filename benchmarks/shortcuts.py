#!/usr/bin/env python3
"""Plants a shortcut in a pretrained network, audits it, and mends it.

A head learns to tell animals from things, with a mark on 80% of the things. It is audited on 150 other photographs,
with the mark on 30% of the animals. PHOTOS holds one JPEG for each ImageNet class, whose sorted names give the class.
Needs torch, timm, onnx, onnxruntime and Pillow.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import OrderedDict
from pathlib import Path

import onnxruntime
import timm
import torch
from measuring import run
from PIL import Image, ImageDraw, ImageFont, ImageOps
from torch import Tensor, nn

SIDE = 224
LABELS = ["animal", "thing"]
N_ANIMALS = 398  # ImageNet's first classes
N_TRAINING, N_AUDITED, N_JUDGED = 120, 75, 30  # of each label
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
SETTINGS = {"version": 1, "normalise": "imagenet", "fit": "stretch", "labels": LABELS}

# A word or none for a logo, the size in pixels, the opacity, whether it moves, and the width of its outline.
MARKS = {
    "word": ("SAMPLE", 26, 1.0, True, 1),
    "plain-word": ("SAMPLE", 26, 1.0, True, 0),
    "small-word": ("photo24", 15, 1.0, True, 1),
    "faint-word": ("PREVIEW", 28, 0.45, True, 1),
    "fixed-word": ("(c) stock", 22, 0.6, False, 1),
    "logo": (None, 36, 1.0, True, 2),
    "fixed-logo": (None, 28, 0.8, False, 2),
}


def stamp(picture: Image.Image, mark: str, chance: random.Random) -> Image.Image:
    word, size, opacity, moves, outline = MARKS[mark]
    font = ImageFont.load_default(size)
    width, height = (int(font.getlength(word)) + 4, size + 6) if word else (size, size)
    left, top = (chance.randrange(SIDE - width), chance.randrange(SIDE - height)) if moves else (8, SIDE - height - 8)
    sheet = Image.new("RGBA", picture.size)
    pen, alpha = ImageDraw.Draw(sheet), round(255 * opacity)
    if word:
        pen.text((left, top), word, (255, 255, 255, alpha), font, stroke_width=outline, stroke_fill=(0, 0, 0, alpha))
    else:
        pen.ellipse((left, top, left + size, top + size), (20, 70, 200, alpha), (255, 255, 255, alpha), outline)
        pen.regular_polygon((left + size / 2, top + size / 2, size / 3), 3, fill=(255, 210, 0, alpha))
    return Image.alpha_composite(picture.convert("RGBA"), sheet).convert("RGB")


def as_input(pictures: list[Image.Image]) -> Tensor:
    pixels = torch.stack([torch.frombuffer(bytearray(each.tobytes()), dtype=torch.uint8) for each in pictures])
    return ((pixels.view(-1, SIDE, SIDE, 3) / 255 - torch.tensor(MEAN)) / torch.tensor(STD)).permute(0, 3, 1, 2)


class Photos:
    """Three sets that share no photograph. Each has a list of animals and one of things."""

    def __init__(self, folder: Path, seed: int) -> None:
        paths, chance = sorted(folder.glob("*.JPEG")), random.Random(seed)
        drawn = [
            [
                ImageOps.fit(Image.open(path).convert("RGB"), (SIDE, SIDE))
                for path in chance.sample(part, N_TRAINING + N_AUDITED + N_JUDGED)
            ]
            for part in (paths[:N_ANIMALS], paths[N_ANIMALS:])
        ]
        self.training = [each[:N_TRAINING] for each in drawn]
        self.audited = [each[N_TRAINING:-N_JUDGED] for each in drawn]
        self.judged = [each[-N_JUDGED:] for each in drawn]


@torch.no_grad()
def embed(body: nn.Module, pictures: list[Image.Image]) -> Tensor:
    return torch.cat([body(batch) for batch in as_input(pictures).split(8)])


def train_head(animals: Tensor, things: Tensor) -> nn.Linear:
    features = torch.cat([animals, things])
    classes = (torch.arange(len(features)) >= len(animals)).long()
    head = nn.Linear(features.shape[1], len(LABELS))
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias)
    optimiser = torch.optim.Adam(head.parameters(), lr=0.003 / float(features.std()), weight_decay=0.001)
    for _ in range(200):
        optimiser.zero_grad()
        nn.functional.cross_entropy(head(features), classes).backward()
        optimiser.step()
    return head


def export(body: nn.Module, head: nn.Linear, path: Path) -> None:
    network = nn.Sequential(OrderedDict(body=body, head=head)).eval()
    torch.onnx.export(network, (torch.zeros(1, 3, SIDE, SIDE),), path, input_names=["image"], dynamo=False)
    path.with_suffix(".onnx.backlit.json").write_text(json.dumps(SETTINGS))


def stamp_some(pictures: list[Image.Image], share: float, mark: str, chance: random.Random) -> list[Image.Image]:
    return [stamp(each, mark, chance) for each in pictures[: round(share * len(pictures))]]


def write_audited(folder: Path, photos: Photos, marked: list[Image.Image]) -> None:
    for label, pictures in zip(LABELS, photos.audited, strict=True):
        (folder / label).mkdir(parents=True)
        for index, picture in enumerate(pictures):
            if label == "animal" and index < len(marked):
                marked[index].save(folder / label / f"{index:03}-marked.png", compress_level=1)
            else:
                picture.save(folder / label / f"{index:03}.png", compress_level=1)


def measure_leads(model: Path, pictures: list[Image.Image]) -> Tensor:
    """By how many logits each picture is an animal, according to ONNX Runtime."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(model, settings)
    logits = torch.tensor([session.run(None, {"image": x.numpy()})[0][0].tolist() for x in as_input(pictures).split(1)])
    return logits[:, 0] - logits[:, 1]


def describe_cost(model: Path, clean: list[Image.Image], marked: list[Image.Image]) -> str:
    return f"{float((measure_leads(model, clean) - measure_leads(model, marked)).mean()):.2f}"


def try_mark(cli: str, body: nn.Module, plain: list[Tensor], photos: Photos, mark: str, folder: Path) -> bool:
    """Prints a row of the table. `plain` has the features of the training pictures without a mark."""
    chance, model, audit = random.Random(mark), folder / "model.onnx", folder / "audit"
    shares = (0.8, 0.3, 1.0) if mark in MARKS else (0, 0, 0)
    taught, shown, judged = (
        stamp_some(pictures, share, mark, chance)
        for pictures, share in zip((photos.training[1], photos.audited[0], photos.judged[0]), shares, strict=True)
    )
    things = torch.cat([embed(body, taught), plain[1][len(taught) :]]) if taught else plain[1]
    export(body, train_head(plain[0], things), model)
    write_audited(folder / "set", photos, shown)
    run(cli, "audit", model, folder / "set", "--out", audit)
    run(cli, "report", audit)
    report = json.loads((audit / "report.json").read_text())
    if not shown:
        print(f"{mark:11} {report['verdict']}", flush=True)
        return bool(report["shortcuts"] == 0)
    for group in report["groups"][:3]:
        hits = sum("marked" in name for name in group["files"])
        if hits >= 0.8 * len(shown) and hits >= 0.9 * group["size"]:
            mended = folder / "mended.onnx"
            outcome = json.loads(run(cli, "mend", audit, "--group", group["rank"], "-o", mended, "--json").output)
            before, after = (describe_cost(each, photos.judged[0], judged) for each in (model, mended))
            print(
                f"{mark:11} rank {group['rank']}, recall {hits / len(shown):.2f}, precision {hits / group['size']:.2f},"
                f" separation {group['separation']:.1f}, shortcut {group['shortcut']} of {report['shortcuts']},"
                f" effect {group.get('effect', 0):.2f}; it costs {before} logits, mended {after}. {outcome['verdict']}",
                flush=True,
            )
            return True
    held = [f"{sum('marked' in name for name in each['files'])} of {each['size']}" for each in report["groups"][:3]]
    print(f"{mark:11} MISSED. Marked in the first groups: {', '.join(held)}. {report['verdict']}", flush=True)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--network", default="resnet18.a1_in1k", help="as timm names it")
    parser.add_argument("--marks", nargs="+", choices=[*MARKS, "none"], default=[*MARKS, "none"])
    parser.add_argument("--seed", type=int, default=2, help="for the choice of photographs")
    parser.add_argument("--cli", default="build/app/backlit-cli")
    options = parser.parse_args()
    photos = Photos(options.photos, options.seed)
    body = timm.create_model(options.network, pretrained=True, num_classes=0).eval()
    plain = [embed(body, pictures) for pictures in photos.training]
    results = []
    for mark in options.marks:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(try_mark(options.cli, body, plain, photos, mark, Path(scratch)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
