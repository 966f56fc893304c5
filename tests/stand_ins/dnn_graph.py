"""cuDNN's graph interface, for a single convolution. It adds to the rest of the library."""

from types import SimpleNamespace

import numpy as np

import layer_reference
from stand_ins import memory
from stand_ins.dnn import DTYPES, HANDLE, LIBRARY, addresses, descriptors

NOT_SUPPORTED, COMPILATION_FAILED = 3000, 4001
PLAN, FORWARD, WEIGHT_GRADIENT, INPUT_GRADIENT = 5, 10, 11, 12
FLOAT, DOUBLE, DESCRIPTOR = 4, 5, 15
TYPES = {0: "u8", 1: "i4", 3: "i8", 6: "u8", 7: "i4", 8: "i4", 11: "i4", DESCRIPTOR: "u8"}
TYPES |= {FLOAT: "f4", DOUBLE: "f8"}
TENSOR_CORES, NARROWS_INPUTS, NARROWS_SUMS, WINOGRAD, VARIES = 0, 1, 2, 5, 4

# Fastest first: the notes, and the workspace or, if negative, the status that its plan fails with.
ENGINES = [
    ([], -(NOT_SUPPORTED + 1)),
    ([], -COMPILATION_FAILED),
    ([WINOGRAD, VARIES], 0),
    ([NARROWS_INPUTS], 0),
    ([NARROWS_SUMS], 0),
    ([], 2**40),
    ([TENSOR_CORES], 3000),
    ([WINOGRAD], 4000),
]
# The attributes alpha, beta, window, x, w and y.
OPERATIONS = {
    FORWARD: (700, 701, 702, 704, 703, 705),
    INPUT_GRADIENT: (706, 707, 708, 710, 709, 711),
    WEIGHT_GRADIENT: (712, 713, 714, 716, 715, 717),
}

convolutions = []  # the engine's notes and the three addresses of each


def linked(descriptor, attribute):
    [address] = descriptor.values[attribute]
    assert descriptors[address].is_finished
    return descriptors[address]


@LIBRARY.function("ip")
def cudnnBackendCreateDescriptor(kind, place):
    memory(place, np.uint64)[...] = address = next(addresses)
    descriptors[address] = SimpleNamespace(kind=kind, values={}, types={}, is_finished=False)


@LIBRARY.function("p")
def cudnnBackendDestroyDescriptor(address):
    del descriptors[address]


@LIBRARY.function("piilp")
def cudnnBackendSetAttribute(address, attribute, value_type, count, values):
    descriptor = descriptors[address]
    assert not descriptor.is_finished
    descriptor.values[attribute] = memory(values, TYPES[value_type], count).tolist()
    descriptor.types[attribute] = value_type
    if value_type == DESCRIPTOR:
        linked(descriptor, attribute)


@LIBRARY.function("p")
def cudnnBackendFinalize(address):
    descriptor = descriptors[address]
    if descriptor.kind == PLAN:
        assert descriptor.values[400] == [HANDLE]
        descriptor.setting = linked(descriptor, 401)
        if descriptor.setting.workspace < 0:
            return -descriptor.setting.workspace
    descriptor.is_finished = True
    return 0


@LIBRARY.function("piilpp")
def cudnnBackendGetAttribute(address, attribute, value_type, room, count, place):
    descriptor, target = descriptors[address], memory(place, TYPES[value_type], room)
    assert descriptor.is_finished
    if attribute == 202:
        answers = [
            {"graph": linked(descriptor, 201), "notes": notes, "workspace": workspace}
            for notes, workspace in ENGINES
        ]
    elif attribute == 300:
        answers = [{"notes": descriptor.notes}]
    else:
        answers = descriptor.notes if attribute == 1303 else [descriptor.setting.workspace]
    memory(count, np.int64)[...] = len(answers)
    for i, answer in enumerate(answers[:room]):
        if value_type == DESCRIPTOR:
            vars(descriptors[int(target[i])]).update(answer, is_finished=True)
        else:
            target[i] = answer


def view(tensor, pointers):
    [label], [data_type], [alignment] = (tensor.values[each] for each in (906, 901, 900))
    shape, steps = tensor.values[902], tensor.values[903]
    assert len(shape) in (4, 5)
    assert pointers[label] % alignment == 0
    return memory(pointers[label], DTYPES[data_type], shape, steps)


@LIBRARY.function("ppp")
def cudnnBackendExecute(handle, plan, pack):
    setting, pack = descriptors[plan].setting, descriptors[pack]
    assert (handle, pack.is_finished) == (HANDLE, True)
    memory(pack.values[1003][0], np.uint8, setting.workspace)[...] = 0xFF
    operation = linked(setting.graph, 801)
    alpha, beta, *parts = OPERATIONS[operation.kind]
    window, *tensors = (linked(operation, each) for each in parts)
    pointers = dict(zip(pack.values[1000], pack.values[1001], strict=True))
    x, w, y = (view(each, pointers) for each in tensors)
    convolutions.append((setting.notes, x.ctypes.data, w.ctypes.data, y.ctypes.data))

    is_double = x.dtype == np.float64
    assert x.dtype == w.dtype == y.dtype
    assert operation.types[alpha] == operation.types[beta] == (DOUBLE if is_double else FLOAT)
    assert operation.values[alpha] == [1]
    assert (window.values[100], window.values[101]) == ([is_double], [1])
    assert (window.values[104], window.values[106]) == (window.values[105], [x.ndim - 2])
    steps = *(window.values[each] for each in (103, 105, 102)), x.shape[1] // w.shape[1]
    if operation.kind == FORWARD:
        target, result = y, layer_reference.conv(x, w, *steps)
    elif operation.kind == INPUT_GRADIENT:
        target, result = x, layer_reference.conv_grad_input(x.shape, w, y, *steps)
    else:
        target, result = w, layer_reference.conv_grad_weight(x, w.shape, y, *steps)
    assert target.shape == result.shape
    target[...] = result + (target if operation.values[beta] == [1] else 0)
