"""scikit-learn's Array API paths give what they do on NumPy's arrays, and stay on the device."""

import pytest

from scientific.comparing import agrees, cases, stays, stays_but_for_a_summary
from scientific.samples import features

SOLVERS = (
    "svd_solver='full'",
    "svd_solver='covariance_eigh'",
    "svd_solver='randomized', power_iteration_normalizer='QR', random_state=0",
)

with_stand_ins = pytest.mark.stand_ins("cuBLAS", "cuSOLVER")


@cases(
    *(
        f"[{name}().fit_transform(a) for a in (X, single, whole, gappy)]"
        for name in ("StandardScaler", "MinMaxScaler", "MaxAbsScaler")
    ),
    "m = StandardScaler().fit(X, sample_weight=weights); m.mean_, m.scale_",
    "m = StandardScaler().partial_fit(X[:99]).partial_fit(X[99:]); m.var_, m.inverse_transform(X)",
    "StandardScaler(copy=False).fit_transform(X); X",
    "MinMaxScaler(clip=True).fit(X[:99]).transform(X)",
    *(f"{name}().fit_transform(X)" for name in ("Normalizer", "Binarizer", "PolynomialFeatures")),
)
def test_scalers(with_array_api, source):
    with_array_api(stays, features, source)


def test_the_robust_scaler_fetches_only_its_quantiles(with_array_api):
    with_array_api(stays_but_for_a_summary, features, "RobustScaler().fit_transform(gappy)")


@with_stand_ins
@cases(
    *(f"[PCA(3, {solver}).fit_transform(a) for a in (X, single)]" for solver in SOLVERS),
    *("PCA(0.9, whiten=True).fit_transform(X)", "PCA(2).fit_transform(whole)"),
    "m = PCA(3).fit(X); m.components_, m.explained_variance_ratio_, m.noise_variance_",
    "m = PCA(3).fit(X); m.inverse_transform(m.transform(X)), m.score_samples(X), m.get_precision()",
)
def test_pca(with_array_api, source):
    with_array_api(stays, features, source)


@with_stand_ins
@cases(
    "m = Ridge(solver='svd').fit(X, y); m.coef_, m.intercept_, m.predict(X)",
    *("Ridge().fit(X, two_targets).predict(X)", "Ridge().fit(single, y).predict(single)"),
    *("Ridge().fit(X, y, weights).coef_", "Ridge().fit(X, host_y).coef_"),
    *("Ridge().fit(X[:4], y[:4]).coef_", "RidgeCV().fit(X, y).predict(X)"),
    "make_pipeline(StandardScaler(), PCA(5), Ridge()).fit(X, y).predict(X)",
    "pickle.loads(pickle.dumps(Ridge().fit(X, y))).predict(X)",
    "cross_val_predict(Ridge(), X, y, cv=2)",
)
def test_ridge(with_array_api, source):
    with_array_api(stays, features, source)


@with_stand_ins
@cases(
    "m = LinearDiscriminantAnalysis().fit(X, classes); m.predict(X), m.predict_proba(X)",
    *("train_test_split(X, y, random_state=0)", "rbf_kernel(X)", "cosine_similarity(single)"),
    "xp.asarray([r2_score(y, y + X[:, 0]), mean_squared_error(y, weights)])",
)
def test_other_estimators_and_metrics(with_array_api, source):
    with_array_api(stays, features, source)


@cases(
    "LogisticRegression(C=0.01).fit(X, classes).predict(X)",
    "RidgeClassifier(solver='svd').fit(X, classes).predict(X)",
    "confusion_matrix(classes, classes[::-1])",
    "cross_val_score(Ridge(), X, y, cv=2)",
    "train_test_split(X, classes, stratify=classes, random_state=0)",
)
def test_what_may_go_through_the_host_is_right(with_array_api, source):
    with_array_api(agrees, features, source)
