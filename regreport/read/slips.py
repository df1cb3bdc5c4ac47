"""Refuses calls to evaluate() that follow the habits of other libraries. Each error shows the call to write."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from regreport.errors import InputError
from regreport.read.formats import frames, statsmodels_fits

_WITH_ARRAYS = "evaluate(actual=y, predicted=y_hat)"
_WITH_A_MODEL = "evaluate(X, actual=y, predicted=model)"
_OTHER_KEYWORDS = {
    **dict.fromkeys(["y", "y_true", "y_test", "target", "observed", "truth"], _WITH_ARRAYS),
    **dict.fromkeys(["y_pred", "y_hat", "yhat", "pred", "preds", "prediction", "predictions"], _WITH_ARRAYS),
    **dict.fromkeys(["X", "X_test", "model", "estimator"], _WITH_A_MODEL),
    "sample_weight": "evaluate(actual=y, predicted=y_hat, weight=w)",
}
_SAVED_MODELS = (".pkl", ".pickle", ".joblib")


def refuse_slips(data: object, positional: Sequence[object], options: Mapping[str, Any]) -> None:
    has_model = any(map(frames.is_model, [data, *positional])) and not statsmodels_fits.is_fit(data)
    if positional or has_model:
        raise InputError(f"Only the data goes by position. Write {_WITH_A_MODEL if has_model else _WITH_ARRAYS}.")
    for keyword in options:
        if keyword in _OTHER_KEYWORDS:
            raise InputError(f"There is no keyword {keyword}. Write {_OTHER_KEYWORDS[keyword]}.")
    for path in (data, options.get("predicted")):
        if isinstance(path, str | os.PathLike) and os.fspath(path).lower().endswith(_SAVED_MODELS):
            raise InputError(
                f"regreport never loads a pickle, which can run any code. Load it yourself, and write {_WITH_A_MODEL}."
            )
    actual = options.get("actual")
    names_several = data is not None and isinstance(actual, list | tuple) and not frames.holds_values(actual)
    shape: tuple[int, ...] = getattr(actual, "shape", ())
    if names_several or (len(shape) == 2 and shape[1] > 1):
        raise InputError(
            "A report is about one target. Review several one at a time, and put them on one page: "
            "overview([evaluate(actual=Y[:, i], predicted=Y_hat[:, i]) for i in range(Y.shape[1])])."
        )
