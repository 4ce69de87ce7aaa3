"""Modules are held to their own logits and gradients, on their library's own preprocessing."""

import numpy as np
import pytest
from PIL import Image
from support import CAT, assert_close

import backlit

torch = pytest.importorskip("torch", reason="build-aux/test --pytorch installs it")
nn = torch.nn
pytestmark = pytest.mark.filterwarnings("ignore::backlit.BacklitWarning")
PHOTO = Image.open(CAT)


def make_small(*tail):
    torch.manual_seed(0)
    body = [nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Dropout(), nn.AdaptiveAvgPool2d(2), nn.Flatten()]
    return nn.Sequential(*body, nn.Linear(16, 3), *tail)


def test_timm_brings_preprocessing_and_labels():
    import timm

    module = timm.create_model("test_resnet.r160_in1k").eval()
    pixels = timm.data.create_transform(**timm.data.resolve_model_data_config(module))(PHOTO)[None].requires_grad_()
    logits = module(pixels)
    logits[0, 967].backward()
    answer = backlit.open(module).explain(PHOTO, target="espresso", method="gradient")
    assert_close(answer.input, pixels.detach())
    assert answer.target.logit == pytest.approx(logits[0, 967].item(), abs=1e-5)
    assert_close(answer.relevance, pixels.grad[0], 1e-4)
    assert answer.layer("layer2").relevance.shape[1:] == (20, 20)


def test_transformers_brings_preprocessing_and_labels():
    import transformers

    config = transformers.RegNetConfig(
        embedding_size=8, hidden_sizes=[8], depths=[1], groups_width=4, id2label={0: "cat", 1: "dog"}
    )
    transformers.RegNetForImageClassification(config).save_pretrained("saved")
    processor = transformers.ConvNextImageProcessor(size={"shortest_edge": 48}, image_mean=[0.1, 0.2, 0.3])
    processor.save_pretrained("saved")
    module = transformers.AutoModelForImageClassification.from_pretrained("saved")
    pixels = processor(PHOTO, return_tensors="pt").pixel_values
    model = backlit.open(module)
    assert model.labels == ["cat", "dog"]
    assert_close(model.predict(PHOTO).input, pixels, 0.01)
    assert_close(model.predict(pixels).values, module(pixels).logits.detach(), 1e-4)


def test_module_is_left_as_it_is_and_its_softmax_is_found():
    module = nn.DataParallel(make_small(nn.Softmax(1)).double().train())
    model = backlit.open(module, size=8, normalise="unit", labels=["a", "b", "c"])
    assert all(layer.training for layer in module.modules())
    assert next(module.parameters()).dtype == torch.float64
    prediction = model.predict(PHOTO)
    expected = module.module.eval()(torch.from_numpy(prediction.input).double())
    assert prediction.classes[0].probability == pytest.approx(expected.max().item())


def test_cache_follows_the_weights_and_the_code(capsys):
    module, x = make_small().eval(), torch.rand(1, 3, 8, 8)

    def check(is_converted):
        assert_close(backlit.open(module, size=8).predict(x).values, module(x).detach())
        assert ("Converting" in capsys.readouterr().err) == is_converted

    check(True)
    check(False)
    module[-1].bias.data += 1
    check(True)
    module[2].register_forward_hook(lambda _, __, output: 2 * output)
    check(True)


def test_guessed_size_is_announced():
    with pytest.warns(backlit.BacklitWarning, match="224x224 is a guess"):
        backlit.open(make_small(), normalise="unit")


class Unfaithful(nn.Module):
    def forward(self, x):
        return x + 1 if torch.compiler.is_exporting() else x


class Branching(nn.Module):
    def forward(self, x):
        return x if x.sum().item() > 0 else -x


@pytest.mark.parametrize(
    ("tail", "words"),
    [
        (Unfaithful(), "answers otherwise than in PyTorch"),
        (Branching(), "cannot export"),
        (nn.Linear(5, 2), "fails on an input"),
    ],
)
def test_bad_conversion_is_refused_each_time(tail, words):
    for _ in range(2):
        with pytest.raises(backlit.ModelError, match=words):
            backlit.open(make_small(tail), size=8)


def test_quantus_calls_it():
    quantus = pytest.importorskip("quantus")
    module, inputs = make_small().eval(), np.random.default_rng(0).random((2, 3, 8, 8), np.float32)
    batch = {"model": module, "x_batch": inputs, "y_batch": np.array([2, 0]), "device": "cpu"}
    x = torch.from_numpy(inputs).requires_grad_()
    module(x)[[0, 1], [2, 0]].sum().backward()
    metric = quantus.Sparseness(disable_warnings=True)
    ours = metric(**batch, a_batch=None, explain_func=backlit.attribute, explain_func_kwargs={"method": "gradient"})
    assert ours == pytest.approx(metric(**batch, a_batch=x.grad.sum(1, keepdim=True).numpy()), abs=1e-4)


def test_hook_on_the_root_counts():
    module, pixels = make_small().eval(), torch.randn(1, 3, 16, 16)
    backlit.open(module, size=16)
    module.register_forward_pre_hook(lambda _, given: (given[0] * 3 + 1,))
    assert_close(backlit.open(module, size=16).predict(pixels).values, module(pixels).detach())
