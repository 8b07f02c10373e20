"""Prints the median milliseconds of an epoch of scikit-learn's SGDClassifier, with L2.

usage: peer_sparse.py FILE.svm

Shuffling is timed. Many epochs go into each fit, so that its set-up costs little.
"""

import statistics
import sys
import time

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import SGDClassifier

EPOCHS = 40
x, y = load_svmlight_file(sys.argv[1], dtype=np.float32)
x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
model = SGDClassifier(loss="log_loss", alpha=1e-4, learning_rate="constant", eta0=0.01, max_iter=EPOCHS, tol=None)
times = []
for _ in range(5):
    began = time.perf_counter()
    model.fit(x, y)
    times.append((time.perf_counter() - began) / EPOCHS)
print(1e3 * statistics.median(times))
