"""The names that the sources use, with the arrays of `xp`. Each library is imported on demand."""

import pickle

import numpy as np

from support import random_array


def _with_gaps(values):
    return np.where(random_array(values.shape, seed=9) > 80, np.nan, values)


def labelled(xp):
    import pandas as pd
    import xarray as xr

    coordinates = {
        "time": pd.date_range("2020-01-01", periods=24, freq="5D"),
        "y": np.linspace(-60, 60, 5),
        "x": np.arange(6),
        "site": ("x", list("aabbcc")),
    }
    full = random_array((24, 5, 6))
    gappy = _with_gaps(full)
    gappy[:, 0, 0] = np.nan

    def label(values):
        return xr.DataArray(values, coordinates, ("time", "y", "x"))

    arrays = {"X": gappy, "full": full, "single": gappy.astype("f4"), "whole": full.astype("i4")}
    arrays = {name: label(xp.asarray(values)) for name, values in arrays.items()}
    host = label(random_array(full.shape, seed=1))
    return arrays | {
        "host": host,
        "area": np.cos(np.deg2rad(host.y)),
        "dataset": xr.Dataset({"a": arrays["X"], "b": arrays["whole"]}),
        "np": np,
        "xp": xp,
        "xr": xr,
    }


def signals(xp):
    from scipy import fft, integrate, linalg, ndimage, signal, special, stats

    table = random_array((64, 10)) / 50
    arrays = {
        "X": table,
        "Y": random_array(table.shape, seed=1) / 50,
        "positive": abs(table) + 0.1,
        "single": table.astype("f4"),
        "x": random_array(512, seed=2) / 50,
        "y": random_array(512, seed=3) / 50,
        "gappy": _with_gaps(random_array(512)),
        "t": np.linspace(0, 1, 512) ** 2,
        "window": np.hanning(9),
    }
    modules = (fft, integrate, linalg, ndimage, signal, special, stats)
    return (
        {name: xp.asarray(values) for name, values in arrays.items()}
        | {module.__name__.removeprefix("scipy."): module for module in modules}
        | {"np": np, "xp": xp}
    )


def features(xp):
    import sklearn
    from sklearn import (
        decomposition,
        discriminant_analysis,
        linear_model,
        metrics,
        model_selection,
        pipeline,
        preprocessing,
    )

    sklearn.set_config(array_api_dispatch=True)
    # Columns of unlike spread keep the principal axes well apart.
    table = random_array((300, 6)) / 100 * 1.5 ** np.arange(6)
    target = table @ np.arange(1.0, 7) + random_array(300, seed=1) / 50
    arrays = {
        "X": table,
        "single": table.astype("f4"),
        "whole": (table * 10).astype("i8"),
        "gappy": _with_gaps(table),
        "y": target,
        "two_targets": np.column_stack([target, table[:, 0] - target]),
        "classes": np.digitize(target, [-10, 10]),
        "weights": abs(random_array(300, seed=2)),
    }
    modules = (decomposition, discriminant_analysis, linear_model, metrics, metrics.pairwise)
    names = {"np": np, "pickle": pickle, "xp": xp, "host_y": target}
    for module in (*modules, model_selection, pipeline, preprocessing):
        names |= {name: member for name, member in vars(module).items() if name[0] != "_"}
    return names | {name: xp.asarray(values) for name, values in arrays.items()}
