"""Masks and planes of probabilities, whose pixels are the objects."""

import json

import numpy as np
import pytest
from matplotlib.image import imread
from PIL import Image
from sklearn.metrics import adjusted_rand_score

import softeval as se
from softeval.cli import main


def masks():
    first, second = np.zeros((2, 20, 24), dtype=bool)
    first[2:9, 3:12], second[11:18, 12:21] = True, True
    return first, second


def test_two_disjoint_masks_are_compared_pixel_by_pixel():
    first, second = masks()
    images = [se.as_partition(mask, layout="image") for mask in (first, second)]
    expected = adjusted_rand_score(first.ravel(), second.ravel())
    assert se.adjusted_rand_index(*images) == pytest.approx(expected)


@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_a_mask_without_the_option_asks_for_it(dtype):
    with pytest.raises(se.InputError, match='layout="image"'):
        se.as_partition(masks()[0].astype(dtype))


def image(array, kind=None, **options):
    return se.as_partition(array, kind, layout="image", **options)


def labels(partition):
    return [partition.clusters[label] for label in partition.labels]


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((4, 5), 0), ((4, 5), 1), ((4, 5), 2), ((2, 2, 5), 1), ((1, 4, 5, 2), 4), ((20,), 0)],
)
@pytest.mark.parametrize("dtype", [np.float64, np.float16])
def test_planes_lie_on_the_axis_that_sums_to_1(shape, axis, dtype, rng):
    pixels = rng.dirichlet(np.ones(6), shape)
    planes = np.moveaxis(pixels, -1, axis).astype(dtype)
    for options in ({}, {"cluster_axis": axis}, {"cluster_axis": axis - planes.ndim}):
        found = image(planes, **options).memberships()
        assert found == pytest.approx(pixels.reshape(-1, 6), abs=1e-3)


@pytest.mark.parametrize("shape", [(2, 2), (2, 1, 2, 1), (4,)])
def test_fractions_are_the_probability_of_the_foreground(shape):
    found = image(np.reshape([0.25, 1.0, 0.0, 0.5], shape))
    assert found.memberships().tolist() == [[0.75, 0.25], [0, 1], [1, 0], [0.5, 0.5]]


@pytest.mark.parametrize("shape", [(16, 40, 40), (4, 40, 40), (40, 40, 7), (2, 6, 20, 20)])
def test_a_short_axis_holds_no_clusters(shape, rng):
    volume = np.zeros(shape, int)
    volume[..., 1:, 5:15, 2:6] = 1
    assert labels(image(volume)) == volume.ravel().tolist()
    chances = rng.random(shape)
    assert np.array_equal(image(chances).memberships()[:, 1], chances.ravel())


def test_planes_of_degrees_need_their_axis(rng):
    cube = rng.random((2, 6, 6))
    with pytest.raises(se.InputError, match="cluster_axis="):
        image(cube, "possibilistic")
    for options in ({"cluster_axis": 0}, {"transpose": True}):
        found = image(cube, "possibilistic", **options)
        assert found.degrees == pytest.approx(cube.reshape(2, 36).T)


@pytest.mark.parametrize("axis", [0, 2])
def test_a_one_hot_mask_as_hard(axis, rng):
    mask = rng.integers(3, size=(20, 30))
    assert labels(image(np.moveaxis(np.eye(3)[mask], 2, axis), "hard")) == mask.ravel().tolist()


def test_probabilities_are_not_hardened_in_silence(rng):
    with pytest.raises(se.InputError, match="harden"):
        image(rng.dirichlet(np.ones(3), (5, 6)), "hard")


def test_several_axes_or_a_thin_line_that_sum_to_1_are_asked_about():
    with pytest.raises(se.InputError, match="cluster_axis=0 or cluster_axis=2"):
        image(np.full((2, 5, 2), 0.5))
    line = np.zeros((6, 7), int)
    line[:, 2] = 1
    with pytest.raises(se.InputError, match=r"cluster_axis=1 .*cluster_axis=False"):
        image(line)
    assert labels(image(line, cluster_axis=False)) == line.ravel().tolist()


def test_void_pixels_do_not_turn_planes_into_a_volume(rng):
    planes = np.eye(5)[rng.integers(5, size=(8, 9))]
    planes[0] = 0
    with pytest.raises(se.InputError, match=r"but not all.*cluster_axis=2"):
        image(planes)
    assert se.coverage(image(planes, "rough", cluster_axis=2)) == pytest.approx(7 / 8)
    planes[0] = np.nan
    for gappy in (planes, np.ma.masked_invalid(planes)):
        assert image(gappy, missing="any").memberships()[0] == pytest.approx([0.2] * 5)


@pytest.mark.parametrize("axis", [3, -4, True, "z", 1.0])
def test_an_axis_that_is_not_there(axis):
    with pytest.raises(se.InputError, match="from -3 to 2"):
        image(np.zeros((5, 6, 7)), cluster_axis=axis)


def test_an_axis_implies_an_image_only_where_there_is_no_matrix():
    planes = np.eye(2)[np.tri(5, dtype=int)]
    assert se.as_partition(planes, cluster_axis=2).n_objects == 25
    with pytest.raises(se.InputError, match='is for layout="image"'):
        se.as_partition(planes[0], cluster_axis=1)


def through_png(pixels, tmp_path):
    Image.fromarray(pixels).save(tmp_path / "mask.png")
    return imread(tmp_path / "mask.png")


@pytest.mark.parametrize("n_channels", [1, 3, 4])
def test_a_grey_png_gives_its_labels_back(n_channels, rng, tmp_path):
    mask = rng.choice([0, 1, 2, 20, 255], (20, 30)).astype(np.uint8)
    pixels = np.dstack([mask, mask, mask, np.full_like(mask, 255)][:n_channels]).squeeze()
    for array in (pixels, through_png(pixels, tmp_path)):
        assert labels(image(array)) == mask.ravel().tolist()


def test_a_png_of_16_bits_gives_its_labels_back(rng, tmp_path):
    mask = rng.integers(1000, size=(20, 30)).astype(np.uint16)
    assert labels(image(through_png(mask, tmp_path))) == mask.ravel().tolist()


def test_bright_grey_levels_may_be_labels_or_probabilities(rng, tmp_path):
    mask = rng.choice([0, 128, 255], (20, 30)).astype(np.uint8)
    fractions = through_png(mask, tmp_path)
    with pytest.raises(se.InputError, match=r'kind="hard".*kind="fuzzy"'):
        image(fractions)
    assert labels(image(fractions, "hard")) == mask.ravel().tolist()
    assert image(fractions, "fuzzy").memberships()[:, 1] == pytest.approx(mask.ravel() / 255)
    assert image([[0.2, 0.4], [0.0, 1.0]]).kind == "fuzzy"


def test_colours_are_asked_about_and_may_be_labels(rng, tmp_path):
    mask = rng.integers(3, size=(20, 30))
    pixels = np.array([[0, 0, 0], [128, 0, 0], [255, 192, 7]], np.uint8)[mask]
    names = np.array(["#000000", "#800000", "#ffc007"])[mask].ravel().tolist()
    opaque = through_png(np.dstack([pixels, np.full(mask.shape, 255, np.uint8)]), tmp_path)
    for array, axis in ((pixels, 2), (opaque, 2), (np.moveaxis(pixels, 2, 0), 0)):
        with pytest.raises(se.InputError, match=f'cluster_axis={axis} with kind="hard"'):
            image(array)
        assert labels(image(array, "hard", cluster_axis=axis)) == names
    assert labels(image(pixels, cluster_axis=False)) == pixels.ravel().tolist()


def test_xarray_s_pixels_are_matched_by_their_coordinates(rng):
    xarray = pytest.importorskip("xarray")
    mask = xarray.DataArray(rng.integers(2, size=(5, 6)), {"y": range(5), "x": np.arange(6) / 2})
    planes = xarray.concat([mask, 1 - mask], xarray.DataArray(["sea", "land"], dims="cover"))
    turned = image(planes.sortby("y", ascending=False).T, cluster_axis="cover")
    assert (se.accuracy(image(mask), turned), turned.clusters) == (1, ("sea", "land"))


@pytest.mark.parametrize("sides", [(5, 5, 5), (2, 5, 6)])
@pytest.mark.parametrize("with_coordinates", ["", "t", "f", "w", "tfw"])
def test_xarray_s_axes_are_matched_by_name(rng, sides, with_coordinates):
    xarray = pytest.importorskip("xarray")
    arrays = dict(zip("tfw", rng.integers(3, size=(3, *sides)), strict=True))
    expected = adjusted_rand_score(*(arrays[key].repeat(arrays["w"].ravel()) for key in "tf"))
    truth, found, weights = (
        xarray.DataArray(
            array, {"y": range(sides[1])} if key in with_coordinates else None, list("zyx")
        )
        for key, array in arrays.items()
    )
    if with_coordinates == "tfw":
        weights = weights.sortby("y", ascending=False)
    planes = xarray.concat([found == label for label in range(3)], "tissue")
    found = image(planes.transpose("x", "tissue", "z", "y"), cluster_axis="tissue", kind="hard")
    truth, weights = image(truth), weights.transpose("y", "x", "z")
    assert se.adjusted_rand_index(truth, found, sample_weight=weights) == pytest.approx(expected)
    again = se.adjusted_rand_index(*se.align(truth, found), sample_weight=weights)
    assert again == pytest.approx(expected)


def test_axes_of_other_names_go_by_position_unless_a_shared_one_has_moved(rng):
    xarray = pytest.importorskip("xarray")
    mask = xarray.DataArray(rng.integers(2, size=(5, 5)), dims=["y", "x"])
    assert se.accuracy(image(mask), image(mask.rename(y="row"))) == 1
    assert se.consensus([image(mask), image(mask.T)]).agreement == pytest.approx(1)
    with pytest.raises(se.InputError, match=r"candidate of \('x': 5, 'row': 5\)"):
        se.accuracy(image(mask), image(mask.rename(y="row").T))


def test_the_advice_for_unlabelled_pixels_works():
    truth = np.array([[0, 0, np.nan], [np.nan, 2, 2]])
    with pytest.raises(se.InputError, match=r'ignore_label=nan \(after missing="apart"'):
        image(truth)
    found = image([[5, 5, 7], [5, 5, 7]])
    assert se.accuracy(image(truth, missing="apart"), found, ignore_label=np.nan) == 0.75


def test_volumes_on_the_command_line(rng, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    truth, found = rng.integers(2, size=(2, 5, 6, 3))
    np.save("truth.npy", truth)
    np.savez("found.npz", scores=np.stack([1 - found, found]) * 7)
    files = ["truth.npy:layout=image,cluster_axis=false"]
    files.append("found.npz:layout=image,cluster_axis=0,normalize=true")
    assert main(["compare", *files, "-m", "adjusted_rand_index", "--format", "json"]) == 0
    score = json.loads(capsys.readouterr().out)[files[1]]["adjusted_rand_index"]
    assert score == pytest.approx(adjusted_rand_score(truth.ravel(), found.ravel()))


def test_minus_one_is_an_outlier_in_a_mask_too():
    assert se.coverage(image([[0, 1], [-1, 1]])) == 0.75
