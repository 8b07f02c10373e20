"""Prints the median milliseconds that scikit-learn's LogisticRegression takes to reach a loss, on one core.

usage: peer_optimum.py FILE.npy LOSS

The last column is the class. The fit has no penalty, and is given just the
iterations that it needs. Of float32 and float64, the quicker counts.
"""

import statistics
import sys
import time
import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

warnings.simplefilter("ignore")  # about stopping early
table, goal = np.load(sys.argv[1]), float(sys.argv[2])
y = table[:, -1].astype(int)
features = table[:, :-1].astype(np.float64)
features = (features - features.mean(0)) / features.std(0)


def fit(x, iterations):
    return LogisticRegression(C=np.inf, tol=0, max_iter=iterations).fit(x, y)


def iterations_needed(x):
    def reaches(iterations):
        return log_loss(y, fit(x, iterations).predict_proba(features)) <= goal

    low, high = 0, 8
    while not reaches(high):
        low, high = high, 2 * high
        if high > 4096:
            sys.exit("the loss is never reached")
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if reaches(middle) else (middle, high)
    return high


def seconds(x):
    iterations, times = iterations_needed(x), []
    for _ in range(5):
        began = time.perf_counter()
        fit(x, iterations)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


with threadpool_limits(1):
    print(1e3 * min(seconds(features), seconds(features.astype(np.float32))))
