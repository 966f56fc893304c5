"""SciPy's Array API paths give what they do on NumPy's arrays, and stay on the device."""

import os

import numpy as np
import pytest
import scipy

from scientific.comparing import agrees, cases, stays, stays_but_for_a_summary
from scientific.samples import signals

TRANSFORMS = "fft ifft rfft irfft hfft ihfft fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn"
SUMMARIES = (
    "zscore skew kurtosis sem variation tmean tvar kstat circmean iqr median_abs_deviation "
    "rankdata differential_entropy"
)

from_scipy_1_18 = pytest.mark.skipif(
    np.lib.NumpyVersion(scipy.__version__) < "1.18.0", reason="SciPy computes this on the host"
)


@pytest.mark.stand_ins("cuFFT")
@cases(
    *(f"fft.{name}(X), fft.{name}(single)" for name in TRANSFORMS.split()),
    *("fft.fft(X + 1j * Y, n=50, axis=0, norm='ortho')", "fft.fftshift(X)"),
    *("fft.rfftn(X.T, s=(12, 60), axes=(0, 1))", "fft.rfftfreq(512, 0.1, xp=xp)"),
    *("signal.fftconvolve(x, window)", "signal.fftconvolve(X, Y, 'same')", "signal.hilbert(x)"),
    *("signal.oaconvolve(x, window)", "signal.correlate(x, y, method='fft')"),
    "signal.resample(x, 100)",
)
def test_fourier_transforms(with_array_api, source):
    with_array_api(stays, signals, source)


@cases(
    *(f"stats.{name}(X), stats.{name}(x)" for name in SUMMARIES.split()),
    *("stats.zscore(single, axis=None)", "stats.gmean(positive)", "stats.hmean(positive)"),
    *("stats.describe(X)[1:]", "stats.moment(X, 3)", "stats.quantile(X, 0.3)"),
    *("stats.mode(xp.round(X))", "stats.trim_mean(X, 0.1)", "stats.skewtest(X)"),
    *(f"stats.{name}(gappy, nan_policy='omit')" for name in ("skew", "sem", "zscore")),
)
def test_statistics(with_array_api, source):
    with_array_api(stays, signals, source)


@cases(
    *(f"special.{name}(positive)" for name in ("erf", "expit", "gammaln", "ndtr", "softmax")),
    *("special.logsumexp(X, axis=0, b=positive)", "special.logsumexp(x)"),
    *("special.xlogy(X, positive)", "special.rel_entr(positive, positive[::-1])"),
    *("integrate.trapezoid(x, t)", "integrate.trapezoid(X)"),
    "integrate.cumulative_trapezoid(x, t, initial=0)",
    pytest.param("integrate.simpson(x, x=t)", marks=from_scipy_1_18),
)
def test_special_functions_and_integrals(with_array_api, source):
    with_array_api(stays, signals, source)


@cases(
    *(
        f"stats.{name}(X, Y)[:], stats.{name}(x, y)[:]"
        for name in ("ttest_ind", "ttest_rel", "pearsonr", "f_oneway", "levene", "bartlett")
    ),
    *("stats.ttest_1samp(X, 0.0).confidence_interval()", "stats.normaltest(X)"),
    *("stats.pearsonr(x, y).confidence_interval()", "stats.cramervonmises_2samp(x, y).pvalue"),
)
def test_only_the_statistic_goes_to_the_host_for_its_p_value(with_array_api, source):
    with_array_api(stays_but_for_a_summary, signals, source)


@cases(
    *("fft.dct(X)", "signal.welch(x)", "signal.detrend(x)", "ndimage.gaussian_filter(X, 1.0)"),
    "signal.sosfiltfilt(xp.asarray(signal.butter(2, 0.2, output='sos')), x)",
    *("linalg.solve(X.T @ X, X[0])", "special.gammainc(positive, 2.0)", "stats.norm.cdf(X)"),
)
def test_what_may_go_through_the_host_is_right(with_array_api, source):
    with_array_api(agrees, signals, source)


@pytest.mark.parametrize(
    ("source", "message"),
    [("signal.fftconvolve(x, np.ones(3))", "namespaces"), ("special.erf(X * 1j)", "complex128")],
)
def test_what_is_refused(with_array_api, source, message):
    with pytest.raises(TypeError, match=message):
        with_array_api(agrees, signals, source)


def test_the_setting_stays_in_the_second_process(with_array_api):
    before = os.getenv("SCIPY_ARRAY_API")
    assert with_array_api(os.getenv, "SCIPY_ARRAY_API") == "1"
    assert with_array_api(os.getpid) != os.getpid()
    assert os.getenv("SCIPY_ARRAY_API") == before
