"""The layers against their definitions."""

import numpy as np
import pytest
from scipy import special

import gpuarr as ga
import layer_reference as reference
from layer_cases import BATCHES, CONVOLUTIONS, POOLINGS, assert_near, unit_array
from layouts import LAYOUTS, laid_out
from stand_ins import dnn, dnn_graph, standing_in
from support import FLOAT_DTYPES, assert_equal, small_numbers

pytestmark = pytest.mark.stand_ins("cuDNN")


def channels_last(host):
    return ga.moveaxis(ga.array(np.moveaxis(host, 1, -1), order="C"), -1, 1)


def check_three_passes(x, w, steps, dtype, place=ga.asarray):
    want = reference.conv(x, w, *steps)
    dy = unit_array(want.shape, dtype, 2)
    assert_near(ga.nn.conv(place(x), place(w), None, *steps), want, dtype)
    want = reference.conv_grad_input(x.shape, w, dy, *steps)
    assert_near(ga.nn.conv_grad_input(x.shape, place(w), place(dy), *steps), want, dtype)
    want = reference.conv_grad_weight(x, w.shape, dy, *steps)
    assert_near(ga.nn.conv_grad_weight(place(x), w.shape, place(dy), *steps), want, dtype)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
@pytest.mark.parametrize("case", CONVOLUTIONS, ids=str)
@pytest.mark.parametrize("place", [ga.asarray, channels_last])
def test_convolution_and_its_gradients(case, dtype, place):
    check_three_passes(
        unit_array(case[0], dtype), unit_array(case[1], dtype, 1), case[2:], dtype, place
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_convolution_of_any_layout(layout):
    x, w, *steps = CONVOLUTIONS[3]
    x, w = unit_array(x, "float32"), unit_array(w, "float32", 1)
    check_three_passes(x, w, steps, "float32", lambda host: laid_out(host, layout))


def test_more_samples_than_one_call_takes():
    x, w = unit_array((70_000, 2, 4)), unit_array((3, 2, 2), seed=1)
    check_three_passes(x, w, [(1,), (0,), (1,), 1], "float64")
    assert_near(ga.nn.avg_pool(x, 2), reference.avg_pool(x, (2,), (2,), (0,), True), "float64")


def test_results_keep_the_channels_last():
    x = channels_last(unit_array((2, 3, 8, 8), "float32"))
    y = ga.nn.conv(x, ga.ones((5, 3, 3, 3), "float32"), ga.ones(5))
    for result in (y, ga.nn.max_pool(y, 2), ga.nn.batch_norm(y, None, None, training=True)):
        assert ga.moveaxis(result, 1, -1).flags.c_contiguous


def test_same_padding_bias_and_integers():
    x, w, bias = (
        small_numbers((2, 3, 6, 7), "int8"),
        small_numbers((4, 3, 2, 3), "int8"),
        [1, 2, 3, 4],
    )
    padded, steps = np.pad(x, [(0, 0), (0, 0), (0, 1), (2, 2)]), [(1, 1), (0, 0), (1, 2), 1]
    keywords = {"padding": "same", "dilation": (1, 2)}
    y = reference.conv(padded, w, *steps)
    assert_near(ga.nn.conv(x, w, bias, **keywords), y + np.reshape(bias, (4, 1, 1)), "float64")
    want = reference.conv_grad_input(padded.shape, w, y, *steps)[..., :-1, 2:-2]
    assert_near(ga.nn.conv_grad_input(x.shape, w, y, **keywords), want, "float64")
    want = reference.conv_grad_weight(padded, w.shape, y, *steps)
    assert_near(ga.nn.conv_grad_weight(x, w.shape, y, **keywords), want, "float64")


def test_no_samples():
    x, w = ga.ones((0, 2, 5)), ga.ones((3, 2, 2))
    assert ga.nn.conv(x, w, padding="valid").shape == (0, 3, 4)
    assert_equal(ga.nn.conv_grad_weight(x, w.shape, ga.ones((0, 3, 4))), np.zeros(w.shape))
    assert ga.nn.avg_pool(x, 2).shape == (0, 2, 2)
    assert ga.nn.softmax(x).shape == x.shape


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
@pytest.mark.parametrize("case", POOLINGS, ids=str)
@pytest.mark.parametrize("place", [ga.asarray, channels_last])
def test_pooling(case, dtype, place):
    x, steps = unit_array(case[0], dtype) - 1, case[1:]
    assert_equal(ga.nn.max_pool(place(x), *steps), reference.max_pool(x, *steps).astype(dtype))
    for counts in (False, True):
        got = ga.nn.avg_pool(place(x), *steps, count_include_pad=counts)
        assert_near(got, reference.avg_pool(x, *steps, counts), dtype)


def test_max_pool_of_what_is_not_finite():
    x = np.array([[[np.nan, 1, 2, np.nan, -np.inf, -np.inf, np.inf, 0]]])
    assert_equal(ga.nn.max_pool(x, 2), np.array([[[np.nan, np.nan, -np.inf, np.inf]]]))


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
@pytest.mark.parametrize(("shape", "axis"), [((3, 5, 70), -1), ((4, 40, 3), 1), ((6, 3), 1)])
def test_softmax(name, shape, axis, dtype):
    x = (1000 + 20 * unit_array(shape)).astype(dtype)
    x.flat[1] = -np.inf
    assert_near(getattr(ga.nn, name)(x, axis), getattr(special, name)(x.astype(float), axis), dtype)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
@pytest.mark.parametrize("shape", BATCHES)
@pytest.mark.parametrize("place", [ga.asarray, channels_last])
def test_batch_norm(shape, dtype, place):
    x = unit_array(shape, dtype) + 2
    scale, offset, *before = (unit_array(shape[1], dtype, seed) + 2 for seed in range(1, 5))
    running = list(map(ga.array, before))
    want, *statistics = reference.batch_norm(x, scale, offset, 0.01)
    got = ga.nn.batch_norm(place(x), *running, scale, offset, True, momentum=0.25, eps=0.01)
    assert_near(got, want, dtype)
    for now, old, new in zip(running, before, statistics, strict=True):
        assert_near(now, 0.75 * old.astype(float) + 0.25 * new, dtype)
    want = reference.batch_norm(x, 1, 0, 1e-5, [each.astype(float) for each in before])[0]
    assert_near(ga.nn.batch_norm(place(x), *before), want, dtype)


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("same number of axes", lambda x, w: ga.nn.conv(x, w[0])),
        ("same number of axes", lambda x, w: ga.nn.conv(x[0, 0], w[0, 0])),
        ("channels", lambda x, w: ga.nn.conv(x[:, :3], w)),
        ("2 groups", lambda x, w: ga.nn.conv(x, w, groups=2)),
        ("0 groups", lambda x, w: ga.nn.conv(x, w, groups=0)),
        ("stride", lambda x, w: ga.nn.conv(x, w, stride=0)),
        ("stride", lambda x, w: ga.nn.conv(x, w, stride=(1, 1, 1))),
        ("stride of 1", lambda x, w: ga.nn.conv(x, w, stride=2, padding="same")),
        ("padding", lambda x, w: ga.nn.conv(x, w, padding=-1)),
        ("padding", lambda x, w: ga.nn.conv(x, w, padding="full")),
        ("does not fit", lambda x, w: ga.nn.conv(x, w, dilation=9)),
        ("bias", lambda x, w: ga.nn.conv(x, w, [1, 2])),
        ("output has shape", lambda x, w: ga.nn.conv_grad_input(x.shape, w, x)),
        ("output has shape", lambda x, w: ga.nn.conv_grad_weight(x, w.shape, x)),
        ("half", lambda x, w: ga.nn.max_pool(x, 2, padding=2)),
        ("size", lambda x, w: ga.nn.avg_pool(x, 0)),
        ("samples, channels", lambda x, w: ga.nn.avg_pool(x[0, 0], 2)),
        ("axis", lambda x, w: ga.nn.softmax(x, 4)),
        ("running_mean", lambda x, w: ga.nn.batch_norm(x, None, None)),
        ("running_var", lambda x, w: ga.nn.batch_norm(x, ga.ones(4), ga.ones(3))),
        ("more than 1", lambda x, w: ga.nn.batch_norm(x[:1, :, 0, 0], None, None, training=True)),
    ],
)
def test_bad_arguments(message, call):
    with pytest.raises(ValueError, match=message):
        call(ga.ones((2, 4, 8, 8)), ga.ones((6, 4, 3, 3)))


def test_bad_types():
    x, mean = ga.ones((2, 4, 8)), ga.zeros(4)
    with pytest.raises(TypeError, match="complex"):
        ga.nn.conv(x * 1j, x)
    with pytest.raises(TypeError, match="complex"):
        ga.nn.conv(x, x, [1j, 1])
    with pytest.raises(TypeError, match="writeable gpuarr"):
        ga.nn.batch_norm(x, mean, np.ones(4), training=True)
    assert_equal(mean, np.zeros(4))


@pytest.mark.no_device
def test_cudnn_reads_in_place_and_uses_tf32_only_when_asked(monkeypatch):
    x, w = (channels_last(unit_array(shape, "float32")) for shape in CONVOLUTIONS[3][:2])
    with standing_in("cuDNN"):
        for allowed in (False, False, True):
            monkeypatch.setattr(ga.config, "tf32", allowed)
            y = ga.nn.conv(x, w)
            notes = [dnn_graph.TENSOR_CORES if allowed else dnn_graph.WINOGRAD]
            assert dnn_graph.convolutions[-1] == (notes, x.data_ptr, w.data_ptr, y.data_ptr)
        assert sum(each.kind == dnn_graph.FORWARD for each in dnn.descriptors.values()) == 2
    assert not dnn.descriptors


@pytest.mark.no_device
def test_what_cudnn_cannot_do_deterministically_is_done_by_products(monkeypatch):
    monkeypatch.setattr(dnn_graph, "ENGINES", dnn_graph.ENGINES[:5])
    x, w, *steps = CONVOLUTIONS[-1]
    with standing_in("cuDNN", "cuBLAS"):
        dnn.LIBRARY.failures["cudnnBackendFinalize"] = [dnn_graph.NOT_SUPPORTED + 1]
        check_three_passes(unit_array(x), unit_array(w, seed=1), steps, "float64")
