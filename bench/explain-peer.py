"""LightGBM's side of explain.bench.ts: `SPLIT ROWS` prints the seconds that pred_contrib takes, and the model's leaves."""
import json
import sys
import time

import pandas as pd
from lightgbm import LGBMClassifier

split, rows = sys.argv[1], int(sys.argv[2])
table = pd.concat({part: pd.read_csv(f"{split}-{part}.csv") for part in ["train", "test"]})
attacks = ~table.pop("label").str.lower().isin(["normal", "benign"])
table.columns = range(table.shape[1])
for name in table.select_dtypes(exclude="number"):
    table[name] = table[name].astype("category").cat.codes
train, test = (table.loc[part].to_numpy("float32") for part in ["train", "test"])
model = LGBMClassifier(n_estimators=100, num_leaves=31, verbose=-1).fit(train, attacks.loc["train"])
start = time.perf_counter()
model.predict(test[:rows], pred_contrib=True)
seconds = time.perf_counter() - start
print(json.dumps({"seconds": seconds, "leaves": sum(tree["num_leaves"] for tree in model.booster_.dump_model()["tree_info"])}))
