"""scikit-learn's side of evaluate.bench.ts: `TASK SPLIT` prints the seconds after imports, and the MCC if there is one."""
import sys
import time

import pandas as pd
from lightgbm import LGBMClassifier
from sklearn import ensemble, feature_selection, linear_model, metrics, model_selection, neighbors, pipeline, preprocessing
from xgboost import XGBClassifier

task, split = sys.argv[1:]
FOLDS = model_selection.StratifiedKFold(5, shuffle=True, random_state=1)


def read(*parts):
    """Each part's features and labels, with text coded alike in all."""
    table = pd.concat({part: pd.read_csv(f"{split}-{part}.csv") for part in parts})
    for name in table.select_dtypes(exclude="number"):
        table[name] = table[name].astype("category").cat.codes
    labels = table.pop("label").astype("category").cat.codes
    table = table.replace([float("inf"), -float("inf")], 0).fillna(0)
    return [(table.loc[part].to_numpy("float32"), labels.loc[part]) for part in parts]


def tested(model):
    train, (features, labels) = read("train", "test")
    return metrics.matthews_corrcoef(labels, model.fit(*train).predict(features))


def folds():
    forest = ensemble.RandomForestClassifier(n_jobs=-1)
    return model_selection.cross_val_score(forest, *read("train")[0], cv=FOLDS, scoring="matthews_corrcoef").mean()


def stack():
    forests = [ensemble.RandomForestClassifier(n_jobs=-1), ensemble.ExtraTreesClassifier(n_jobs=-1)]
    base = [(f"base{at}", one) for at, one in enumerate([*forests, XGBClassifier(), LGBMClassifier(verbose=-1)])]
    return tested(ensemble.StackingClassifier(base, ensemble.GradientBoostingClassifier(), cv=FOLDS))


def knn():
    return tested(pipeline.make_pipeline(preprocessing.StandardScaler(), neighbors.KNeighborsClassifier(n_jobs=-1)))


def logistic():
    return tested(pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression(max_iter=1000)))


def fisher():
    feature_selection.SelectKBest(k=20).fit(*read("train")[0])


def importance():
    feature_selection.SelectFromModel(ensemble.RandomForestClassifier(n_jobs=-1), max_features=20).fit(*read("train")[0])


start = time.perf_counter()
mcc = {"folds": folds, "stack": stack, "knn": knn, "logistic": logistic, "fisher": fisher, "importance": importance}[task]()
print(time.perf_counter() - start, "" if mcc is None else mcc)
