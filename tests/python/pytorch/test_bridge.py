"""The command line converts what it does not build, or prints a command that does."""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import CAT, ask_cli, assert_close, run_cli

import backlit

torch = pytest.importorskip("torch", reason="build-aux/test --pytorch installs it")
timm = pytest.importorskip("timm")
pytestmark = pytest.mark.filterwarnings("ignore::backlit.BacklitWarning")
WITH_PYTHON, WITHOUT_PYTHON = {"BACKLIT_PYTHON": sys.executable}, {"BACKLIT_PYTHON": "/absent/python"}


def shake(module):
    """New networks have zeros and ones that would hide a layer."""
    torch.manual_seed(0)
    for tensor in module.parameters():
        tensor.data += 0.02 * torch.randn_like(tensor)
    return module.eval()


def assert_same_logits(module, path, *arguments, **variables):
    seen = ask_cli("preprocess", path, CAT, *arguments, **variables)[1]
    report, logits = ask_cli("predict", path, CAT, *arguments, **variables)
    expected = module(torch.from_numpy(seen))
    assert_close(logits, getattr(expected, "logits", expected).detach(), 1e-4)
    return report, seen


def follow_advice(*arguments):
    """Runs the printed command as it stands, and returns what the message says to open."""
    refusal = run_cli("info", *arguments, **WITHOUT_PYTHON)
    advice, install, command = refusal.stderr.splitlines()[-3:]
    assert refusal.returncode == 1
    assert all(__import__(package) for package in install.partition("pip install ")[2].split())
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(command, shell=True, check=True, env=os.environ | {"PATH": path, "PYTHONPATH": ""})
    return re.search(r"open (\S+):$", advice)[1]


def save_timm(folder):
    module = shake(timm.create_model("test_byobnet.r160_in1k", num_classes=2))
    timm.models._hub.save_for_hf(module, folder, model_config={"label_names": ["ant", "bee"]}, safe_serialization=True)
    return module


def test_timm_folder_is_converted_once():
    module = save_timm("it's mine")
    assert "Converting the model" in run_cli("info", "it's mine", **WITH_PYTHON).stderr
    report, seen = assert_same_logits(module, "it's mine", **WITHOUT_PYTHON)
    assert_close(seen[0], timm.data.create_transform(**timm.data.resolve_model_data_config(module))(Image.open(CAT)))
    assert ({entry["label"] for entry in report["classes"]}, report["warnings"]) == ({"ant", "bee"}, [])
    assert run_cli("explain", "it's mine", CAT, "-o", "map.png", **WITHOUT_PYTHON).returncode == 0
    assert run_cli("render", "map.png", "--input", CAT, **WITHOUT_PYTHON).returncode == 0


def test_command_for_a_timm_folder():
    module = save_timm("my $model")
    Path("my $model/config.json").write_text(Path("my $model/config.json").read_text() + "\n")
    report, _ = assert_same_logits(module, follow_advice("my $model"), **WITHOUT_PYTHON)
    assert report["classes"][0]["label"] in ("ant", "bee")


def test_command_for_transformers_swin():
    import transformers

    config = transformers.Swinv2Config(
        image_size=32, embed_dim=8, depths=[2, 1], num_heads=[1, 2], window_size=4, id2label={0: "ant", 1: "bee"}
    )
    module = shake(transformers.Swinv2ForImageClassification(config))
    module.save_pretrained("swin")
    transformers.ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained("swin")
    report, _ = assert_same_logits(module, follow_advice("swin"), **WITHOUT_PYTHON)
    assert ({entry["label"] for entry in report["classes"]}, report["warnings"]) == ({"ant", "bee"}, [])


@pytest.fixture(scope="module")
def tuned():
    return shake(timm.create_model("resnet18", num_classes=2))


def wrap(module, prefix):
    return {prefix + key: tensor for key, tensor in module.state_dict().items()}


CHECKPOINTS = {
    "plain.pt": lambda module: module.state_dict(),
    "parallel.pth": lambda module: {
        "model": wrap(module, "module."),
        "ema": {"x": torch.ones(2, 2)},
        "best": np.float64(1),
    },
    "lightning.ckpt": lambda module: {
        "state_dict": wrap(module, "model.") | {"criterion.weight": torch.ones(2)},
        "optimizer_states": [{"state": {0: {"exp_avg": torch.ones(2, 2)}}}],
        "hyper_parameters": argparse.Namespace(data=Path("/data"), weights=np.ones(2)),
    },
}


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_checkpoint_is_read(tuned, name):
    torch.save(CHECKPOINTS[name](tuned), name)
    prediction = backlit.open(name, normalise="imagenet").predict(CAT)
    assert_close(prediction.values, tuned(torch.from_numpy(prediction.input)).detach(), 1e-4)


def test_command_for_a_checkpoint_names_no_network(tuned):
    torch.save(wrap(tuned, "net."), "best.pth")
    assert "resnet" not in run_cli("info", "best.pth", **WITHOUT_PYTHON).stderr
    assert_same_logits(tuned, follow_advice("best.pth"), "--normalise=imagenet", **WITHOUT_PYTHON)


def test_checkpoint_of_a_network_that_is_not_built():
    import torchvision

    module = shake(torchvision.models.shufflenet_v2_x0_5(num_classes=3))
    torch.save(wrap(module, "module."), "tuned.pt")
    assert_same_logits(module, "tuned.pt", "--normalise=unit", "--size=64", **WITH_PYTHON)


def test_torchvision_by_name():
    import torchvision

    weights, module = torchvision.models.SqueezeNet1_1_Weights.DEFAULT, shake(torchvision.models.squeezenet1_1())
    (downloads := Path(torch.hub.get_dir()) / "checkpoints").mkdir(parents=True)
    torch.save(module.state_dict(), downloads / Path(weights.url).name)
    report, seen = assert_same_logits(module, "torchvision:squeezenet1_1", **WITH_PYTHON)
    assert_close(seen[0], weights.transforms()(Image.open(CAT)))
    assert report["warnings"] == []


class Marks:
    """Unpickling it writes a file."""

    def __reduce__(self):
        return open, (str(Path("marked").absolute()), "w")


@pytest.mark.parametrize("is_zip", [True, False])
def test_checkpoints_code_is_not_run(is_zip):
    torch.save({"state_dict": {"w": torch.ones(2, 2)}, "x": Marks()}, "bad.pt", _use_new_zipfile_serialization=is_zip)
    with pytest.raises(backlit.ModelError, match=r"could run (any )?code"):
        backlit.open("bad.pt")
    assert not Path("marked").exists()


def test_folders_code_is_not_run():
    Path("own").mkdir()
    config = {
        "model_type": "own",
        "architectures": ["Own"],
        "auto_map": {"AutoConfig": "own.Own", "AutoModel": "own.Own"},
    }
    Path("own/config.json").write_text(json.dumps(config))
    Path("own/model.safetensors").write_bytes(b"\2\0\0\0\0\0\0\0{}")
    for name in ("own.py", "torch.py"):
        Path("own", name).write_text(f"open({str(Path('marked').absolute())!r}, 'w')")
    os.chdir("own")
    refusal = run_cli("info", ".", **WITH_PYTHON)
    assert "runs no code" in refusal.stderr
    assert not Path("../marked").exists()
