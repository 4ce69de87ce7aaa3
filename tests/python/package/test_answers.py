"""The package gives what the command line gives, which the other tests hold to the peers."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import CAT, COFFEE, FIXTURES, ROOT, TROUSER, ask_cli, assert_close, run_cli

import backlit

pytestmark = pytest.mark.filterwarnings("ignore::backlit.BacklitWarning")


@pytest.fixture(scope="module")
def sample():
    return backlit.open("sample")


def test_model_is_described(sample):
    assert (sample.task, sample.input_shape, sample.labels[1]) == ("classify", (1, 28, 28), "Trouser")
    assert sample.settings["fit"] == {"value": "stretch", "source": "metadata"}
    assert sample.predict(TROUSER).classes[0].label == "Trouser"


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({}, ""),
        ({"target": "bag", "against": np.int64(3)}, "--target bag --against 3"),
        ({"query": "shirt and not coat"}, "--query=shirt and not coat"),
        ({"rules": "epsilon-plus"}, "--preset epsilon-plus"),
        ({"rules": {"conv": "gamma:2"}, "ignore_bias": True}, "--rule conv=gamma:2 --ignore-bias"),
        ({"rules": ["epsilon", "first=flat"], "ignore_bias": False}, "--preset epsilon --rule first=flat"),
        (
            {"edits": "stem.relu:1,2=zero", "through": ["middle.relu:3"]},
            "--edit stem.relu:1,2=zero --through middle.relu:3",
        ),
        ({"layer": "block1"}, "--layer block1"),
    ],
)
def test_options_are_the_command_lines(sample, options, arguments):
    words = [arguments] if arguments.startswith("--query") else arguments.split()
    report, values = ask_cli("explain", "sample", TROUSER, *words)
    answer = sample.explain(TROUSER, **options)
    assert_close(answer.values, values)
    assert_close(answer.relevance, values[0])
    assert answer.target.label == report["target"]["label"]


def test_every_method_of_the_engine_arrives(sample):
    with pytest.raises(backlit.UsageError) as refusal:
        sample.explain(TROUSER, method="?")
    methods = str(refusal.value).partition("one of: ")[2].rstrip(".").split(", ")
    assert {"lrp", "grad-cam"} < set(methods)
    for method in methods:
        answer = sample.explain(TROUSER, method=method)
        assert_close(answer.values, ask_cli("explain", "sample", TROUSER, "--method", method)[1])
        assert_close(answer.relevance.sum(0), answer.map)


def test_integer_is_a_place_and_text_a_label():
    model = backlit.open("sample", labels=range(9, -1, -1))
    assert [model.explain(TROUSER, target=target).target.number for target in (2, "2")] == [2, 7]


def test_every_listed_layer_has_relevance(sample):
    answer = sample.explain(TROUSER, target="Bag")
    shapes = [answer.layer(name).relevance.shape for name in sample.layers]
    assert (shapes[0], shapes[3], shapes[-1]) == ((1, 28, 28), (16, 14, 14), (1, 1, 10))
    assert np.flatnonzero(answer.layer(sample.layers[-1]).map).tolist() == [8]


def test_tokens_lie_as_their_patches():
    layer = backlit.open(FIXTURES / "hub/vit").explain(CAT, layer="vit.encoder.layer.0")
    width, rows, columns = layer.relevance.shape
    assert layer.values.shape == (1, 1 + rows * columns, width)
    assert_close(layer.relevance, layer.values[0, 1:].T.reshape(width, rows, columns), 0)


def test_channels_last_end_in_height_and_width():
    model = backlit.open(FIXTURES / "cases/modern/converted/script.onnx", normalise="unit")
    answer = model.explain(CAT)
    assert model.input_shape[-1] == 3
    assert_close(answer.relevance, np.moveaxis(answer.values[0], -1, 0), 0)


def test_further_question_keeps_what_it_does_not_replace(sample):
    first = sample.explain(TROUSER, query="bag or coat", rules="epsilon-plus")
    assert_close(first.explain(target=0).map, sample.explain(TROUSER, target=0, rules="epsilon-plus").map)
    assert first.explain(method="gradient").report["query"]["text"] == "bag or coat"


def test_account_is_the_command_lines(sample):
    account = sample.explain(TROUSER).account
    assert account["balances"]
    assert account["input"] == pytest.approx(ask_cli("explain", "sample", TROUSER)[0]["account"]["input"])


def test_detectors_object():
    path = FIXTURES / "cases/outputs/anchor-free/model.onnx"
    model = backlit.open(path, normalise="unit", min_score=0.01)
    second = model.predict(CAT).objects[1]
    assert model.explain(CAT, object=1).target.box == second.box
    for each in model.predict(CAT).objects[:6]:
        assert model.explain(CAT, target=each).target.candidate == each.candidate


def test_answer_keeps_its_rules(sample):
    lines = ["epsilon-plus", "conv=epsilon"]
    answer = sample.explain(TROUSER, rules=lines)
    lines[1] = "conv=flat"
    assert_close(answer.explain().relevance, answer.relevance, 0)
    assert answer.explain(preset="epsilon-gamma-box").report["preset"] == "epsilon-gamma-box"


def test_embedding_is_like_a_picture_in_memory():
    model = backlit.open(FIXTURES / "cases/outputs/embedder/model.onnx", normalise="unit", task="embed")
    vectors = [model.predict(path).values.ravel() for path in (CAT, COFFEE)]
    cosine = np.dot(*vectors) / np.prod(np.linalg.norm(vectors, axis=1))
    for like in (Image.open(COFFEE), vectors[1], vectors[1][None]):
        assert model.explain(CAT, like=like).report["similarity"] == pytest.approx(cosine, abs=1e-5)


@pytest.mark.filterwarnings("error")
def test_unknown_normalisation_is_asked_for_and_not_guessed():
    model = backlit.open(FIXTURES / "cases/classic/resnet/dynamo.onnx")
    with pytest.raises(backlit.InputError, match="does not say how pictures are normalised"):
        model.explain(CAT)


def test_batch_for_quantus(sample):
    inputs = np.concatenate([sample.predict(path).input for path in (TROUSER, CAT)])
    maps = backlit.attribute(model=sample, inputs=inputs, targets=np.array([1, 4]), device="cpu", method="gradient")
    assert maps.shape == (2, 1, 28, 28)
    assert_close(maps[1, 0], sample.explain(CAT, target=4, method="gradient").map)


@pytest.mark.parametrize("view", ["lit", "layers"])
def test_drawing_is_the_command_lines(sample, view):
    answer = sample.explain(TROUSER)
    assert run_cli("explain", "sample", TROUSER, "--view", view, "--no-legend", "-o", "cli.png").returncode == 0
    drawn = Image.open(answer.save("map.png", view=view, legend=False))
    assert np.array_equal(drawn, Image.open("cli.png"))


def test_notebook_gets_a_png(sample):
    answer = sample.explain(TROUSER)
    assert answer._repr_png_() == answer.save("map.png").read_bytes()


def test_foreign_file_is_not_replaced(sample):
    Path("mine.png").write_bytes(TROUSER.read_bytes())
    answer = sample.explain("mine.png")
    with pytest.raises(backlit.OutputError, match="did not write it"):
        answer.save("mine.png")
    assert Path("mine.png").read_bytes() == TROUSER.read_bytes()
    assert answer.save("mine.png", overwrite=True).read_bytes() != TROUSER.read_bytes()


def test_window_gets_a_session_that_outlives_the_answer(sample, monkeypatch):
    Path("window").write_text('#!/bin/sh\necho "$1" >given\n')
    Path("window").chmod(0o755)
    monkeypatch.setenv("BACKLIT_WINDOW", str(Path("window").absolute()))
    answer = sample.explain(np.asarray(Image.open(CAT)), target="Coat", rules="epsilon")
    expected = answer.values
    assert answer.show().wait() == 0
    del answer
    sample.predict(Image.open(TROUSER))
    assert_close(ask_cli("render", Path("given").read_text().strip())[1], expected)

    Path("window").write_text("#!/bin/sh\necho no display >&2\nexit 1\n")
    with pytest.raises(backlit.Error, match="no display"):
        sample.explain(CAT).show()


def test_wheel_lists_every_source():
    listed = set(
        re.findall(
            r"'(\S+\.py)'",
            "".join((ROOT / room / "meson.build").read_text() for room in ("python/backlit", "data/bridge")),
        )
    )
    assert listed == {
        name for _, _, names in os.walk(ROOT / "python/backlit") for name in names if name.endswith(".py")
    }
