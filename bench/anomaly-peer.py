"""scikit-learn's side of anomaly.bench.ts: Isolation Forest on the normal rows of `SPLIT`, as one line of JSON."""
import json
import sys
import time

import pandas as pd
from sklearn import ensemble, metrics

split = sys.argv[1]
seconds = {}


def timed(name, work):
    start = time.perf_counter()
    result = work()
    seconds[name] = time.perf_counter() - start
    return result


def is_normal(table):
    return table["label"].str.lower().isin(["normal", "benign"])


def matrix(table):
    codes = {name: values.get_indexer(table[name]) for name, values in categories.items()}
    return table.drop(columns="label").assign(**codes).to_numpy("float32")


train = timed("read", lambda: pd.read_csv(f"{split}-train.csv"))
test = pd.read_csv(f"{split}-test.csv")
categories = {name: pd.Index(train[name].unique()) for name in train.drop(columns="label").select_dtypes(exclude="number")}
normal, tested = matrix(train[is_normal(train)]), matrix(test)
forest = timed("fit", lambda: ensemble.IsolationForest(n_jobs=-1, random_state=1).fit(normal))
scores = timed("predict", lambda: -forest.score_samples(tested))
print(json.dumps({**seconds, "rocArea": metrics.roc_auc_score(~is_normal(test), scores)}))
