"""The usual notebook model for URLs: TF-IDF of character n-grams and logistic regression.

fit TABLE MODEL trains on a CSV of Labels and URLs; judge MODEL LIST prints one JSON object for each line of LIST.
"""

import json
import pickle
import sys
from itertools import islice

BATCH = 10_000


def fit(table, path):
    import pandas
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    rows = pandas.read_csv(table)
    model = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(3, 5), min_df=3), LogisticRegression())
    with open(path, "wb") as file:
        pickle.dump(model.fit(rows["URLs"], rows["Labels"]), file)


def judge(path, listing):
    with open(path, "rb") as file:
        model = pickle.load(file)
    with open(listing, encoding="utf8") as lines:
        while urls := [line.strip() for line in islice(lines, BATCH)]:
            scores = model.predict_proba(urls)[:, 1]
            print("\n".join(json.dumps({"url": url, "score": score}) for url, score in zip(urls, scores)))


{"fit": fit, "judge": judge}[sys.argv[1]](*sys.argv[2:])
