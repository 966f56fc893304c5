"""NumPy's names that gpuarr lacks, and what to do instead."""

from typing import NoReturn

ADVICE = {
    "gpuarr has only NumPy's numeric dtypes up to double precision. Keep other data in NumPy": (
        "busday_count busday_offset busdaycalendar bytes_ char character clongdouble complex256 "
        "datetime64 datetime_as_string datetime_data flexible float128 fromregex frompyfunc "
        "is_busday isnat longdouble object_ rec recarray record str_ strings timedelta64 void"
    ),
    "Use a 2-d array and the @ operator": "asmatrix bmat matrix",
    "Mark missing values as NaN and use the nan functions, or pass where=": "ma",
    "Use NumPy's, and pass its slices to asarray()": "memmap",
    "Use whole-array operations, or .flat": "nditer nested_iters",
    "Use polyfit() and polyval(), or NumPy's on x.get()": "polynomial",
    "Use vstack()": "row_stack",
    "It concerns NumPy's own build or loops": (
        "core ctypeslib f2py get_include getbufsize info setbufsize show_runtime test"
    ),
}


def refuse(name: str) -> NoReturn:
    advice = [text for text, names in ADVICE.items() if name in names.split()]
    if name == "dask":  # ours, so it has no place in the table of NumPy's names
        advice.append("Import gpuarr.dask first")
    raise AttributeError(". ".join([f"module 'gpuarr' has no attribute {name!r}", *advice]))
