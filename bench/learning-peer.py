"""scikit-learn's side of evaluate.bench.ts: `TASK SPLIT` prints the MCC."""
import sys

import pandas as pd
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
)
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import StratifiedKFold, cross_val_score

task, split = sys.argv[1:]


def read(part):
    table = pd.read_csv(f"{split}-{part}.csv")
    labels = table.pop("label").astype("category").cat.codes
    for name in table.select_dtypes(exclude="number"):
        table[name] = table[name].astype("category").cat.codes
    return table.replace([float("inf"), -float("inf")], 0).fillna(0).to_numpy("float32"), labels


folds = StratifiedKFold(5, shuffle=True, random_state=1)
if task == "folds":
    forest = RandomForestClassifier(n_jobs=-1)
    print(cross_val_score(forest, *read("train"), cv=folds, scoring="matthews_corrcoef").mean())
else:
    from lightgbm import LGBMClassifier
    from xgboost import XGBClassifier

    base = [RandomForestClassifier(n_jobs=-1), ExtraTreesClassifier(n_jobs=-1), XGBClassifier(), LGBMClassifier(verbose=-1)]
    stack = StackingClassifier([(f"base{at}", one) for at, one in enumerate(base)], GradientBoostingClassifier(), cv=folds)
    features, labels = read("test")
    print(matthews_corrcoef(labels, stack.fit(*read("train")).predict(features)))
