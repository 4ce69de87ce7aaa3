"""Errors, threads, signals and processes."""

import copy
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import CAT, FIXTURES, TROUSER, assert_close, run_cli

import backlit


@pytest.mark.parametrize(
    ("kind", "settings", "options", "arguments"),
    [
        (backlit.QuestionError, {}, {"target": "zebra"}, ["--target=zebra"]),
        (backlit.QuestionError, {}, {"layer": "nowhere"}, ["--layer=nowhere"]),
        (backlit.UsageError, {}, {"rules": "conv=magic"}, ["--rule=conv=magic"]),
        (backlit.UsageError, {}, {"tagret": 1}, ["--tagret=1"]),
        (backlit.UsageError, {"device": "abacus"}, {}, ["--device=abacus"]),
        (backlit.InputError, {"labels": "absent.txt"}, {}, ["--labels=absent.txt"]),
    ],
)
def test_error_has_the_engines_words(kind, settings, options, arguments):
    with pytest.raises(kind) as failure:
        backlit.open("sample", **settings).explain(TROUSER, **options)
    assert run_cli("explain", "sample", TROUSER, *arguments).stderr == f"backlit-cli: {failure.value}\n"


def test_model_that_cannot_be_explained():
    with pytest.raises(backlit.ModelError, match="cannot explain"):
        backlit.open(FIXTURES / "cases/classic/refusals/unknown-operator.onnx")
    with pytest.raises(backlit.UsageError, match="dict is no model"):
        backlit.open({})


@pytest.mark.parametrize("options", [{"help": True}, {"target": "Bag\0"}, {"output": "x.png"}])
def test_stray_option_is_refused(options):
    with pytest.raises(backlit.UsageError):
        backlit.open("sample").explain(TROUSER, **options)


def test_warning_points_at_the_caller():
    with pytest.warns(backlit.BacklitWarning, match="its own rival") as caught:
        backlit.open("sample").explain(TROUSER, target=1, against=1)
    assert caught[0].filename == __file__


def test_ctrl_c_stops_a_long_call():
    """The signal comes from a thread of Python's, which runs only if the call has released the GIL."""
    model = backlit.open("sample", threads=1)
    expected = model.explain(TROUSER).map
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        model.explain(TROUSER, method="smoothgrad:10000")
    assert_close(model.explain(TROUSER).map, expected)


def test_threads_take_turns():
    model = backlit.open("sample")
    questions = [(path, target) for path in (TROUSER, CAT) for target in range(5)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda question: model.explain(question[0], target=question[1]), questions))
    for (path, target), answer in zip(questions, answers, strict=True):
        assert_close(answer.map, model.explain(path, target=target).map)


def test_answer_outlives_its_model():
    with backlit.open("sample") as model:
        answer = model.explain(TROUSER)
    assert_close(answer.relevance, backlit.open("sample").explain(TROUSER).relevance)
    with pytest.raises(backlit.UsageError, match="closed"):
        answer.draw()
    with pytest.raises(TypeError, match="cannot be pickled"):
        copy.deepcopy(answer)


def test_forked_process_is_told_and_harms_nothing():
    script = f"""
import os, sys, numpy, backlit
model = backlit.open("sample")
answer = model.explain(numpy.eye(28, dtype="uint8") * 255)
if os.fork() == 0:
    try:
        model.explain({str(TROUSER)!r})
    except backlit.UsageError as error:
        print(error)
    sys.exit()
os.wait()
print(answer.layer("stem").relevance.shape, "torch" in sys.modules, "libgtk" in open("/proc/self/maps").read())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=True)
    assert done.stdout.splitlines() == [
        "The model was opened in another process. Open it again in this one.",
        "(16, 14, 14) False False",
    ]
