"""cuDNN: handles, average pooling, softmax and batch normalisation."""

import itertools
from types import SimpleNamespace

import numpy as np

import layer_reference
from stand_ins import StandIn, memory

LIBRARY = StandIn()
HANDLE = 0xD22
DTYPES = {0: np.float32, 1: np.float64, 2: np.float16}

descriptors = {}
addresses = itertools.count(0x1000, 16)


@LIBRARY.function("p")
def cudnnCreate(place):
    memory(place, np.uint64)[...] = HANDLE


@LIBRARY.function("p")
def cudnnDestroy(handle):
    assert handle == HANDLE


for kind in ("Tensor", "Pooling"):

    @LIBRARY.function("p", f"cudnnCreate{kind}Descriptor")
    def create(place, kind=kind):
        memory(place, np.uint64)[...] = address = next(addresses)
        descriptors[address] = SimpleNamespace(kind=kind)

    @LIBRARY.function("p", f"cudnnDestroy{kind}Descriptor")
    def destroy(address, kind=kind):
        assert descriptors.pop(address).kind == kind


def described(address, kind):
    assert descriptors[address].kind == kind
    return descriptors[address]


def numbers(count, *places):
    return [memory(place, np.int32, count).tolist() for place in places]


def view(descriptor, address):
    return memory(address, *described(descriptor, "Tensor").layout)


def store(target, result, alpha, beta):
    scale_type = np.promote_types(target.dtype, np.float32)
    assert target.shape == result.shape
    assert memory(alpha, scale_type) == 1
    target[...] = result + (target * memory(beta, scale_type) if memory(beta, scale_type) else 0)


@LIBRARY.function("piipp")
def cudnnSetTensorNdDescriptor(descriptor, data_type, rank, shape, steps):
    shape, steps = numbers(rank, shape, steps)
    assert rank in (4, 5)
    assert min(shape + steps) > 0
    described(descriptor, "Tensor").layout = DTYPES[data_type], shape, steps


@LIBRARY.function("piiippp")
def cudnnSetPoolingNdDescriptor(descriptor, mode, propagates_nan, rank, size, padding, stride):
    assert propagates_nan
    pooling = described(descriptor, "Pooling")
    pooling.mode, pooling.steps = mode, numbers(rank, size, stride, padding)


@LIBRARY.function("pppppppp")
def cudnnPoolingForward(handle, pooling, alpha, source, x, beta, target, y):
    pooling, x = described(pooling, "Pooling"), view(source, x)
    result = layer_reference.avg_pool(x, *pooling.steps, {1: True, 2: False}[pooling.mode])
    store(view(target, y), result, alpha, beta)


@LIBRARY.function("piipppppp")
def cudnnSoftmaxForward(handle, algorithm, mode, alpha, source, x, beta, target, y):
    assert (handle, mode) == (HANDLE, 1)
    shifted = view(source, x).astype(float) - view(source, x).max(1, keepdims=True)
    logarithms = shifted - np.log(np.exp(shifted).sum(1, keepdims=True))
    store(view(target, y), {1: np.exp(logarithms), 2: logarithms}[algorithm], alpha, beta)


@LIBRARY.function("pipppppppppdppdpp")
def cudnnBatchNormalizationForwardTraining(
    handle, mode, alpha, beta, source, x, target, y, channels, scale, offset,
    share, mean, variance, epsilon, saved_mean, saved_variance,
):  # fmt: skip
    assert (handle, mode, saved_mean, saved_variance) == (HANDLE, 1, 0, 0)
    x = view(source, x)
    scale, offset, *running = (view(channels, each) for each in (scale, offset, mean, variance))
    assert scale.dtype == np.promote_types(x.dtype, np.float32)
    assert scale.shape == (1, x.shape[1], *[1] * (x.ndim - 2))
    result, *statistics = layer_reference.batch_norm(x, scale.ravel(), offset.ravel(), epsilon)
    store(view(target, y), result, alpha, beta)
    for old, new in zip(running, statistics, strict=True):
        old[...] = (1 - share) * old + share * new.reshape(old.shape)
