"""A picture in memory is seen as the file that holds it."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from support import CAT, COFFEE, FIXTURES, assert_close

import backlit

pytestmark = pytest.mark.filterwarnings("ignore::backlit.BacklitWarning")
PHOTO = Image.open(CAT).resize((61, 45))
PIXELS = np.asarray(PHOTO)


@pytest.fixture(scope="module")
def model():
    return backlit.open(FIXTURES / "hub/resnet18")


def see(model, picture):
    return model.predict(picture).input


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16", "F"])
def test_image_is_its_file(model, mode):
    grey = np.asarray(PHOTO.convert("L"))
    deep = {"I;16": grey.astype(np.uint16) * 257, "F": grey.astype(np.float32) / 255}
    image = Image.fromarray(deep[mode]) if mode in deep else PHOTO.convert(mode)
    if mode.endswith("A"):
        image.putalpha(PHOTO.convert("L").rotate(180))
    image.save(name := "saved.tif" if mode in ("CMYK", "F") else "saved.png")
    assert_close(see(model, image), see(model, name), 0)


def test_palettes_transparency_counts(model):
    PHOTO.convert("P", palette=Image.Palette.ADAPTIVE, colors=4).save("saved.png", transparency=1)
    assert_close(see(model, Image.open("saved.png")), see(model, "saved.png"), 0)


@pytest.mark.parametrize(
    ("array", "tolerance"),
    [
        (PIXELS, 0),
        (PIXELS[None], 0),
        (PIXELS.transpose(2, 0, 1), 0),
        (np.asfortranarray(PIXELS), 0),
        # Eight bits are rounded after each step of resizing, and deeper pictures are not.
        ((PIXELS.astype(np.uint16) * 257).astype(">u2"), 0.02),
        (PIXELS / 255, 0.02),
    ],
)
def test_array_is_its_picture(model, array, tolerance):
    assert_close(see(model, array), see(model, PHOTO), tolerance)


def test_floats_in_the_models_shape_are_preprocessed(model):
    tensor = see(model, PHOTO)
    for array in (tensor, tensor[0], tensor.astype(np.float64)):
        assert_close(see(model, array), tensor, 0)


@pytest.mark.parametrize(
    ("picture", "words"),
    [
        (PIXELS.astype(np.float32), "levels"),
        (PIXELS.astype(np.int64), "what is white"),
        (np.full((8, 8, 3), np.nan), "NaN"),
        (np.zeros((3, 9, 9)), "the model takes"),
        (np.zeros((2, 8, 8, 3), np.uint8), "shape"),
        (np.zeros((0, 8, 3), np.uint8), "shape"),
        (io.BytesIO(), "BytesIO is no picture"),
        (None, "NoneType is no picture"),
        ("absent.png", "absent.png"),
    ],
)
def test_bad_picture_is_named(model, picture, words):
    with pytest.raises(backlit.InputError, match=words):
        model.explain(picture)


def test_array_that_is_changed_in_place_is_another_picture(model):
    array = PIXELS.copy()
    first = model.explain(array)
    array[:20] = 0
    second = model.explain(array)
    assert not np.array_equal(first.input, second.input)
    assert_close(first.layer("layer1").input, first.input, 0)


def test_file_that_has_changed_is_not_read_for_an_old_answer(model):
    shutil.copy(CAT, "photo.jpg")
    answer = model.explain("photo.jpg")
    shutil.copy(COFFEE, "photo.jpg")
    for further in (lambda: answer.layer("layer1"), lambda: answer.account, lambda: answer.draw(view="layers")):
        with pytest.raises(backlit.InputError, match="has changed"):
            further()
    assert_close(see(model, "photo.jpg"), see(model, COFFEE), 0)


def test_floats_may_have_a_batch(model):
    assert_close(see(model, PIXELS[None] / 255), see(model, PIXELS / 255), 0)


@pytest.mark.parametrize("white", [1, 255])
def test_unnormalised_tensor_is_warned_of(model, white):
    with pytest.warns(backlit.BacklitWarning, match="taken as preprocessed"):
        model.predict(np.linspace(0, white, np.prod(model.input_shape)).reshape(model.input_shape))
