"""The peers' side of one-thread.bench.ts: `JOB PATH` prints the CPU seconds of a first call, after its imports."""
import os
import sys
import time

# One thread, with the widest vectors that the processor has.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import pandas as pd
import pyarrow.dataset
import pyarrow.parquet

TREE_ROWS = 1000

job, path = sys.argv[1:]
pyarrow.set_cpu_count(1)
if job != "read":
    from sklearn import ensemble, feature_selection, neighbors, pipeline, preprocessing


def encoded():
    """The training rows, their labels and the test rows, with text coded alike."""
    table = pd.concat({part: pd.read_csv(f"{path}-{part}.csv") for part in ("train", "test")})
    labels = table.pop("label").loc["train"]
    for name in table.select_dtypes(exclude="number"):
        table[name] = table[name].astype("category").cat.codes
    return table.loc["train"].to_numpy("float32"), labels, table.loc["test"].to_numpy("float32")


def read():
    return lambda: pd.read_parquet(path, use_threads=False) if path.endswith(".parquet") else pd.read_csv(path)


def knn():
    rows, labels, test = encoded()
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), neighbors.KNeighborsClassifier())
    codes = labels.factorize()[0]
    return lambda: model.fit(rows, codes).predict_proba(test)


def fisher():
    rows, labels, _ = encoded()
    codes = labels.factorize()[0]
    return lambda: feature_selection.SelectKBest(k=20).fit(rows, codes)


def anomaly():
    rows, labels, _ = encoded()
    normal = rows[labels.str.lower().isin(["normal", "benign"])]
    return lambda: ensemble.IsolationForest(random_state=1).fit(normal)


def prediction(model):
    rows, labels, test = encoded()
    model.fit(rows[:TREE_ROWS], labels.factorize()[0][:TREE_ROWS])
    return lambda: model.predict_proba(test)


def forest():
    return prediction(ensemble.RandomForestClassifier(random_state=1))


def boosting():
    from xgboost import XGBClassifier

    return prediction(XGBClassifier(n_estimators=100, max_depth=6, tree_method="hist", n_jobs=1))


work = {one.__name__: one for one in (read, knn, fisher, anomaly, forest, boosting)}[job]()
start = time.process_time()
work()
print(time.process_time() - start)
