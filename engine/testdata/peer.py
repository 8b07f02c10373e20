"""Prints the median milliseconds that tuned JAX takes for one training epoch.

usage: peer.py gd|adam BATCH ROWS FEATURES [HIDDEN ...] CLASSES

The benchmarks in package engine call this. It uses one core, float32 and random
data; shuffling is timed, compiling is not. gd sums its gradients and has L2.
"""

import os
import statistics
import sys
import time

rule, (batch, rows, *widths) = sys.argv[1], map(int, sys.argv[2:])
batch = min(batch, rows)
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
if batch == 1:  # lets XLA fuse the whole loop, which is several times faster
    os.environ["XLA_FLAGS"] = "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000"

import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(1)
inputs = jnp.asarray(rng.normal(size=(rows, widths[0])), jnp.float32)
labels = jnp.asarray(rng.integers(0, widths[-1], rows))
layers = [(jnp.asarray(rng.normal(0, 0.03, (m, n)), jnp.float32), jnp.zeros(m)) for n, m in zip(widths, widths[1:])]
optimizer = optax.adam(1e-3) if rule == "adam" else optax.chain(optax.add_decayed_weights(0.01), optax.sgd(1e-4))


def cross_entropy(layers, h, y):
    for w, b in layers[:-1]:
        h = jnp.maximum(h @ w.T + b, 0)
    w, b = layers[-1]
    summed = -(jax.nn.one_hot(y, widths[-1]) * jax.nn.log_softmax(h @ w.T + b)).sum()
    return summed / len(y) if rule == "adam" else summed


def gradient(layers, x, y):
    if len(layers) > 1 or batch == rows:
        return jax.grad(cross_entropy)(layers, x, y)
    ((w, b),) = layers  # by hand, which is faster than jax.grad on small batches
    if len(y) == 1:
        slope = jax.nn.softmax(jnp.sum(w * x, 1) + b) - jax.nn.one_hot(y[0], widths[-1])
        return [(slope[:, None] * x, slope)]
    slope = jax.nn.softmax(w @ x.T + b[:, None], 0) - jax.nn.one_hot(y, widths[-1], axis=0)
    return [(slope @ x, slope.sum(1))]


def update(carry, x, y):
    layers, moments = carry
    changes, moments = optimizer.update(gradient(layers, x, y), moments, layers)
    return optax.apply_updates(layers, changes), moments


def epoch(carry, x, y, order):
    if batch == rows:
        return update(carry, x, y)
    batches, rest = order[: rows // batch * batch].reshape(-1, batch), order[rows // batch * batch :]
    carry, _ = jax.lax.scan(lambda c, i: (update(c, x[i], y[i]), None), carry, batches)
    return update(carry, x[rest], y[rest]) if len(rest) else carry


compiled, carry, times = jax.jit(epoch, donate_argnums=0), (layers, optimizer.init(layers)), []
for _ in range(10):
    began = time.perf_counter()
    order = rng.permutation(rows).astype(np.int32) if batch < rows else None
    carry = jax.block_until_ready(compiled(carry, inputs, labels, order))
    times.append(time.perf_counter() - began)
print(1e3 * statistics.median(times[1:]))
