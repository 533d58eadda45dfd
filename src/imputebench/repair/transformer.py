"""`imputebench.fill` as a scikit-learn transformer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from imputebench.repair.frames import fill


class GapFiller(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fills each table from itself, so `fit` only notes the columns. The rows must be one recording's, in order.

    A pipeline needs the same rows out as in, so rows that the clock shows as lost help the fill and are not added.
    """

    def __init__(
        self,
        rate: float | None = None,
        *,
        clock: str | None = None,
        model: str | Path | None = None,
        max_gap: int | None = None,
        fill_suspect: bool = False,
        keep: Sequence[str] = (),
    ) -> None:
        self.rate = rate
        self.clock = clock
        self.model = model
        self.max_gap = max_gap
        self.fill_suspect = fill_suspect
        self.keep = keep

    def fit(self, X: Any, y: Any = None) -> Self:
        self._checked(X, reset=True)
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        data = self._checked(X, reset=False)
        result = fill(data, **self.get_params())
        # Each input row takes its filled self. A row that was merged away, or was empty, stays as it is.
        positions = np.arange(len(data)) + len(result.rows)
        positions[result.rows[result.rows >= 0]] = np.flatnonzero(result.rows >= 0)
        if isinstance(data, pd.DataFrame):
            return pd.concat([result.data, data]).iloc[positions].set_axis(data.index)
        return np.concatenate([result.data, data])[positions]

    def _checked(self, X: Any, reset: bool) -> Any:
        is_frame = isinstance(X, pd.DataFrame)  # which may hold times and labels
        return validate_data(self, X, reset=reset, skip_check_array=is_frame, ensure_all_finite="allow-nan")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
