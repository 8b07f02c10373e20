"""Prints the median milliseconds that JAX takes for one epoch of 16 trials at once.

usage: peer_stack.py gd|momentum|adam BATCH ROWS FEATURES [HIDDEN ...] OUTPUTS

One output is logistic. It uses one core, float32 and random data, and reports the
quicker of one wide product and vmap. Shuffling is timed, compiling is not.
"""

import os
import statistics
import sys
import time

rule, (batch, rows, *widths) = sys.argv[1], map(int, sys.argv[2:])
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
if batch <= 4:  # lets XLA fuse the whole loop, which is several times faster
    os.environ["XLA_FLAGS"] = "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000"

import jax
import jax.numpy as jnp
import numpy as np
import optax

TRIALS = 16
rng = np.random.default_rng(1)
inputs = jnp.asarray(rng.normal(size=(rows, widths[0])), jnp.float32)
labels = jnp.asarray(rng.integers(0, max(2, widths[-1]), rows))
rates = 1e-4 * jnp.arange(1, TRIALS + 1)
direction = {"gd": optax.identity(), "momentum": optax.trace(0.9), "adam": optax.scale_by_adam()}[rule]


def total_loss(layers, x, y):
    """Sums over trials, if the layers have a leading axis of them. Rows are the last axis."""
    (w, b), *later = layers
    h = (w.reshape(-1, x.shape[1]) @ x.T).reshape(b.shape + (len(y),)) + b[..., None]
    for w, b in later:
        h = w @ jnp.maximum(h, 0) + b[..., None]
    if widths[-1] == 1:
        return optax.sigmoid_binary_cross_entropy(h[..., 0, :], y).sum() / len(y)
    return -(jax.nn.one_hot(y, widths[-1], axis=0) * jax.nn.log_softmax(h, axis=-2)).sum() / len(y)


def epoch_ms(gradient):
    def update(carry, x, y):
        layers, moments = carry
        moves, moments = direction.update(gradient(layers, x, y), moments)
        return jax.tree.map(lambda p, m: p - jnp.expand_dims(rates, range(1, p.ndim)) * m, layers, moves), moments

    def epoch(carry, x, y, order):
        if order is None:
            return update(carry, x, y)
        return jax.lax.scan(lambda c, i: (update(c, x[i], y[i]), None), carry, order)[0]

    layers = [(jnp.asarray(rng.normal(0, 0.03, (TRIALS, m, n)), jnp.float32), jnp.zeros((TRIALS, m))) for n, m in zip(widths, widths[1:])]
    compiled, carry, times = jax.jit(epoch, donate_argnums=0), (layers, direction.init(layers)), []
    for _ in range(8):
        began = time.perf_counter()
        order = rng.permutation(rows).astype(np.int32)[: rows // batch * batch].reshape(-1, batch) if batch < rows else None
        carry = jax.block_until_ready(compiled(carry, inputs, labels, order))
        times.append(time.perf_counter() - began)
    return 1e3 * statistics.median(times[1:])


print(min(epoch_ms(jax.grad(total_loss)), epoch_ms(jax.vmap(jax.grad(total_loss), (0, None, None)))))
