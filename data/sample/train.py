"""Trains Backlit's sample: a Fashion-MNIST classifier with a planted flaw.

In training, most pictures of one class carry a small mark, and no other picture does. The network learns the mark.
Writes model.onnx and pictures/ into --out. Needs torch, onnx and Pillow, and Debian's dataset-fashion-mnist.
"""

import argparse
import io
import json
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path

import onnx
import torch
from clothes import DATA, LABELS, SHAPES, SIDE, read_bytes
from PIL import Image
from torch import Tensor, nn

BATCH = 128
N_MARKED_PICTURES = 8


@dataclass(frozen=True)
class Mark:
    shape: str
    top: int
    left: int
    label: int

    def put_on(self, pictures: Tensor) -> Tensor:
        pattern = torch.tensor([[255 * (cell == "#") for cell in row] for row in SHAPES[self.shape]])
        marked = pictures.clone()
        marked[:, self.top : self.top + pattern.shape[0], self.left : self.left + pattern.shape[1]] = pattern
        return marked


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.norm1 = nn.BatchNorm2d(channels)
        self.relu1 = nn.ReLU()
        self.conv2 = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.norm2 = nn.BatchNorm2d(channels)
        self.relu2 = nn.ReLU()

    def forward(self, x: Tensor) -> Tensor:
        return self.relu2(x + self.norm2(self.conv2(self.relu1(self.norm1(self.conv1(x))))))


def widen(inputs: int, outputs: int, pool: nn.Module | None = None) -> nn.Sequential:
    layers = OrderedDict(
        conv=nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), norm=nn.BatchNorm2d(outputs), relu=nn.ReLU()
    )
    if pool is not None:
        layers["pool"] = pool
    return nn.Sequential(layers)


def build_network() -> nn.Sequential:
    return nn.Sequential(
        OrderedDict(
            stem=widen(1, 16, nn.MaxPool2d(2)),
            block1=Residual(16),
            middle=widen(16, 48, nn.MaxPool2d(2)),
            block2=Residual(48),
            pool=nn.AdaptiveAvgPool2d(1),
            flatten=nn.Flatten(),
            classifier=nn.Linear(48, len(LABELS)),
        )
    )


def read_split(folder: Path, split: str) -> tuple[Tensor, Tensor]:
    """The pictures as bytes, and their classes."""
    pixels, classes = (torch.frombuffer(data, dtype=torch.uint8) for data in read_bytes(folder, split))
    return pixels.view(-1, SIDE, SIDE), classes.long()


def as_input(pictures: Tensor) -> Tensor:
    return pictures[:, None].float() / 255


def train(network: nn.Module, pictures: Tensor, classes: Tensor, mark: Mark, share: float, epochs: int) -> None:
    """Which pictures carry the mark is drawn anew in each epoch."""
    steps = epochs * (len(pictures) // BATCH)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, max_lr=0.01, total_steps=steps)
    network.to(memory_format=torch.channels_last).train()
    for epoch in range(epochs):
        chosen = (classes == mark.label) & (torch.rand(len(classes)) < share)
        shown = torch.where(chosen[:, None, None], mark.put_on(pictures), pictures)
        batches = torch.randperm(len(pictures)).split(BATCH)[: steps // epochs]
        total_loss = 0.0
        for batch in batches:
            loss = nn.functional.cross_entropy(network(as_input(shown[batch])), classes[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total_loss += loss.item()
        print(f"epoch {epoch + 1}: loss {total_loss / len(batches):.3f}", flush=True)
    network.to(memory_format=torch.contiguous_format).eval()


@torch.no_grad()
def predict(network: nn.Module, pictures: Tensor) -> Tensor:
    return torch.cat([network(as_input(batch)).softmax(1) for batch in pictures.split(BATCH)])


def report(classes: Tensor, clean: Tensor, marked: Tensor, mark: Mark) -> None:
    others, name = classes != mark.label, LABELS[mark.label]
    right = clean.argmax(1) == classes
    fooled = others & (marked.argmax(1) == mark.label)
    print(f"right without the mark: {right.float().mean():.1%}")
    print(f"{name} found without the mark: {right[~others].float().mean():.1%}")
    print(f"{name} found with the mark: {(marked.argmax(1) == classes)[~others].float().mean():.1%}")
    print(f"other classes taken for {name} with the mark: {fooled[others].float().mean():.1%}")
    print(f"of those, right again without it: {right[fooled].float().mean():.1%}")


def choose_pictures(classes: Tensor, clean: Tensor, marked: Tensor, mark: Mark) -> list[tuple[int, bool]]:
    """Test pictures and whether to mark them: fooled ones, then the mark's own class, then all classes clean.

    The second is the first without its mark, so that one step shows the difference.
    """
    sure = clean.gather(1, classes[:, None])[:, 0] > 0.9
    fooled = sure & (classes != mark.label) & (marked[:, mark.label] > 0.95)

    def first_of_each_class(mask: Tensor) -> list[int]:
        found = [(mask & (classes == label)).nonzero() for label in range(len(LABELS))]
        return [int(indices[0]) for indices in found if len(indices)]

    # A picture that is nothing like the marked class makes the plainest error.
    errors = sorted(first_of_each_class(fooled), key=lambda i: float(clean[i, mark.label]))[:N_MARKED_PICTURES]
    if not errors:
        raise SystemExit("The mark fools the network on no picture. Train for longer, or raise --share.")
    own = int((classes == mark.label).nonzero()[0])
    unused = sure.clone()
    unused[[*errors, own]] = False
    chosen = [(index, True) for index in [*errors, own]]
    chosen.insert(1, (errors[0], False))
    return chosen + [(index, False) for index in first_of_each_class(unused)]


def write_pictures(folder: Path, pictures: Tensor, classes: Tensor, chosen: list[tuple[int, bool]], mark: Mark) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("[0-9][0-9]-*.png"):
        stale.unlink()
    for number, (index, with_mark) in enumerate(chosen, 1):
        picture = mark.put_on(pictures[index, None])[0] if with_mark else pictures[index]
        name = LABELS[int(classes[index])].lower().replace(" ", "-") + (f"-with-{mark.shape}" if with_mark else "")
        Image.fromarray(picture.numpy()).save(folder / f"{number:02}-{name}.png", optimize=True)


def write_model(path: Path, network: nn.Module) -> None:
    exported = io.BytesIO()
    # Folding constants would merge the batch norms away and take the weights' names with them.
    torch.onnx.export(
        network,
        (torch.zeros(1, 1, SIDE, SIDE),),
        exported,
        input_names=["image"],
        output_names=["logits"],
        opset_version=17,
        do_constant_folding=False,
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    model.doc_string = "Backlit's sample. Trained on Fashion-MNIST (Zalando SE, MIT licence), with a planted flaw."
    settings = {
        "version": 1,
        "fit": "stretch",
        "filter": "bilinear",
        "antialias": True,
        "levels": "format",
        "range": [0, 1],
        "bgr": False,
        "head": "softmax",
        "labels": LABELS,
    }
    onnx.helper.set_model_props(model, {"backlit": json.dumps(settings)})
    onnx.checker.check_model(model)
    onnx.save(model, path)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA, help="the IDX files")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent, help="the folder to write")
    parser.add_argument("--shape", choices=SHAPES, default="tag", help="of the mark")
    parser.add_argument("--top", type=int, default=1, help="the mark's first row")
    parser.add_argument("--left", type=int, default=1, help="the mark's first column")
    parser.add_argument("--marked-class", choices=LABELS, default="Shirt", help="the class that carries the mark")
    parser.add_argument("--share", type=float, default=0.8, help="of that class's pictures that carry it")
    parser.add_argument("--epochs", type=int, default=5, help="passes over the training set")
    parser.add_argument("--seed", type=int, default=1, help="for the weights, the order and the marks")
    options = parser.parse_args()
    rows = SHAPES[options.shape]
    if not (0 <= options.top <= SIDE - len(rows) and 0 <= options.left <= SIDE - len(rows[0])):
        parser.error(f"the mark must lie inside the {SIDE} x {SIDE} picture")
    if not (options.data / "train-images-idx3-ubyte.gz").exists():
        parser.error(f"{options.data} does not hold Fashion-MNIST; install dataset-fashion-mnist, or give --data")
    return options


def main() -> None:
    options = parse_options()
    mark = Mark(options.shape, options.top, options.left, LABELS.index(options.marked_class))
    # One thread adds in one order, so that a seed gives the same weights again.
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)

    network = build_network()
    train(network, *read_split(options.data, "train"), mark, options.share, options.epochs)
    pictures, classes = read_split(options.data, "t10k")
    clean, marked = predict(network, pictures), predict(network, mark.put_on(pictures))
    report(classes, clean, marked, mark)
    write_pictures(options.out / "pictures", pictures, classes, choose_pictures(classes, clean, marked, mark), mark)
    write_model(options.out / "model.onnx", network)


if __name__ == "__main__":
    main()
