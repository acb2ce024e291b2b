"""Steps that describe a row by its likeness to others. Exported code quotes them."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, TransformerMixin, clone, is_classifier
from sklearn.utils.validation import validate_data

# mypy: allow-untyped-defs, allow-subclassing-any


def squared_distances(rows, landmarks):
    products = rows @ (-2 * landmarks.T)
    products += np.square(rows).sum(axis=1)[:, None]
    products += np.square(landmarks).sum(axis=1)
    return np.maximum(products, 0, out=products)


def in_blocks(function, X, rows=4000):
    """Keep a table of distances small."""
    return np.vstack([function(X[start : start + rows]) for start in range(0, len(X), rows)])


class Components(TransformerMixin, BaseEstimator):
    """Add the principal components of a Gaussian kernel, on which a straight line can curve.

    It looks at no target. The components are found among a sample of rows, the landmarks.
    """

    def __init__(self, most=60, landmarks=300):
        self.most = most
        self.landmarks = landmarks

    def fit(self, X, y=None):
        X = validate_data(self, X, dtype=float)
        sample = X[np.random.default_rng(0).permutation(len(X))[: 10 * self.landmarks]]
        self.landmarks_, self.width_ = sample[: self.landmarks], sample.var(axis=0).sum() or 1
        kernel = self._kernel(self.landmarks_)
        centred = kernel - kernel.mean(axis=0) - kernel.mean(axis=1)[:, None] + kernel.mean()
        values, vectors = np.linalg.eigh(centred)
        kept = np.flatnonzero(values > 1e-6)[::-1][: min(self.most, len(X) // 8)]
        vectors = vectors[:, kept] * np.sign(vectors[np.abs(vectors[:, kept]).argmax(axis=0), kept])
        self.axes_ = vectors / np.sqrt(values[kept])
        # In all, the components vary twice as much as the given columns.
        found = self._kernel(sample) @ self.axes_
        scale = np.sqrt(2 * self.width_ / (found.var(axis=0).sum() or 1))
        self.axes_, self.offsets_ = self.axes_ * scale, found.mean(axis=0) * scale
        return self

    def transform(self, X):
        X = np.asarray(X, float)
        return np.hstack([X, in_blocks(lambda x: self._kernel(x) @ self.axes_ - self.offsets_, X)])

    def get_feature_names_out(self, input_features=None):
        components = [f"component.{at}" for at in range(len(self.offsets_))]
        return np.array([*self.feature_names_in_, *components], object)

    def _kernel(self, X):
        return np.exp(squared_distances(X, self.landmarks_) / -self.width_)


class KernelScores(TransformerMixin, BaseEstimator):
    """Weight columns by a forest's importances, and add what a blend of models makes of each row.

    Neighbours then lie close in what matters, and a linear model can follow a curve. The blend is
    of the forest and of kernel ridge regressions of several widths, weighted by how they did on
    rows that they had not seen. As with `TargetEncoder`, `fit_transform` gives no row a score
    that was learnt from its own target.
    """

    def __init__(self, forest, landmarks=400, rows=10_000):
        self.forest = forest
        self.landmarks = landmarks
        self.rows = rows

    def fit(self, X, y):
        self._fit(X, y)
        return self

    def fit_transform(self, X, y):
        X, drawn, scores = self._fit(X, y)
        whole = np.empty((len(X), scores.shape[1]))
        whole[drawn[: self.rows]] = scores
        if len(others := drawn[self.rows :]):
            whole[others] = self._as_shares(in_blocks(self._blend, X[others]))
        return self._beside(X, whole)

    def transform(self, X):
        X = np.asarray(X, float)
        return self._beside(X, self._as_shares(in_blocks(self._blend, X)))

    def get_feature_names_out(self, input_features=None):
        scores = [f"kernel_score.{at}" for at in range(len(self.offsets_))]
        return np.array([*self.feature_names_in_, *scores], object)

    def _fit(self, X, y):
        whole, y = validate_data(self, X, y, dtype=float)
        drawn = np.random.default_rng(0).permutation(len(whole))
        X, y = whole[drawn[: self.rows]], y[drawn[: self.rows]]
        self.forest_ = clone(self.forest).set_params(bootstrap=True).fit(X, y)
        truth = (y[:, None] == np.unique(y)) * 1.0 if is_classifier(self.forest) else y[:, None]
        self.prior_, self.centre_, spread = truth.mean(axis=0), X.mean(axis=0), X.std(axis=0)
        # The weighted columns vary as much in all as the given ones, and the scores four times so.
        self.width_ = np.square(spread).sum() or 1
        self.weights_ = np.sqrt(self.forest_.feature_importances_ * self.width_)
        self.weights_ /= np.where(spread > 0, spread, 1)
        self.landmarks_ = (X[: self.landmarks] - self.centre_) * self.weights_
        sharpness, fitted, by_ridges = zip(*self._ridges(X, truth - self.prior_), strict=True)
        unseen = np.array([*by_ridges, self._out_of_bag(X) - self.prior_])
        shares = nnls(unseen.reshape(len(unseen), -1).T, (truth - self.prior_).ravel())[0]
        shares = shares / shares.sum() if shares.any() else np.eye(len(shares))[-1]
        self.forest_share_, self.ridges_ = shares[-1], dict[float, np.ndarray]()
        for key, share, coefficients in zip(sharpness, shares, fitted, strict=False):
            if share:
                self.ridges_[key] = self.ridges_.get(key, 0) + share * coefficients
        scores = self._as_shares(np.tensordot(shares, unseen, 1) + self.prior_)
        self.offsets_ = scores.mean(axis=0)
        self.scale_ = np.sqrt(4 * self.width_ / (scores.var(axis=0).sum() or 1))
        return whole, drawn, scores

    def _ridges(self, X, truth, folds=5):
        """Yield a kernel's sharpness, coefficients for the landmarks, and cross-fitted scores."""
        distances = self._distances(X)
        parts, eye = [slice(at, None, folds) for at in range(folds)], np.eye(len(self.landmarks_))
        for sharpness in (0.125, 0.5, 2):
            kernel = np.exp(-sharpness * distances)
            root = np.linalg.cholesky(kernel[: len(eye)] + 1e-6 * eye)
            mapped = solve_triangular(root, kernel.T, lower=True).T  # Nyström's features
            blocks = [np.ascontiguousarray(mapped[part]) for part in parts]
            grams = [block.T @ block for block in blocks]
            sums = [block.T @ truth[part] for block, part in zip(blocks, parts, strict=True)]
            for penalty in (0.02, 1):
                gram, total, unseen = sum(grams) + penalty * eye, sum(sums), np.empty(truth.shape)
                for part, block, own_gram, own_sum in zip(parts, blocks, grams, sums, strict=True):
                    unseen[part] = block @ cho_solve(cho_factor(gram - own_gram), total - own_sum)
                coefficients = solve_triangular(root.T, cho_solve(cho_factor(gram), total))
                yield sharpness, coefficients, unseen

    def _out_of_bag(self, X):
        sums, counts = np.tile(self.prior_ * 1e-6, (len(X), 1)), np.full((len(X), 1), 1e-6)
        X, trees = X.astype(np.float32), self.forest_.estimators_
        for tree, bag in zip(trees, self.forest_.estimators_samples_, strict=True):
            rows = np.bincount(bag, minlength=len(X)) == 0
            sums[rows] += tree.tree_.predict(X[rows]).reshape(-1, len(self.prior_))
            counts[rows] += 1
        return sums / counts

    def _distances(self, X):
        return squared_distances((X - self.centre_) * self.weights_, self.landmarks_) / self.width_

    def _blend(self, X):
        scores = np.tile((1 - self.forest_share_) * self.prior_, (len(X), 1))
        if self.forest_share_:
            predict = getattr(self.forest_, "predict_proba", self.forest_.predict)
            scores += self.forest_share_ * predict(X).reshape(scores.shape)
        distances = self._distances(X) if self.ridges_ else X[:0]
        for sharpness, coefficients in self.ridges_.items():
            scores += np.exp(-sharpness * distances) @ coefficients
        return scores

    def _as_shares(self, scores):
        if not is_classifier(self.forest):
            return scores
        shares = scores.clip(0.001, 1)
        return shares / shares.sum(axis=1, keepdims=True)

    def _beside(self, X, scores):
        return np.hstack(
            [(X - self.centre_) * self.weights_, (scores - self.offsets_) * self.scale_]
        )
