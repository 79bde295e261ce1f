"""Writes a construction, studies it against `gray`, plots the result, and scores scikit-learn's RBM exactly.

It writes own-construction.h5 and own-construction.png into the current folder, and needs matplotlib and scikit-learn.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.neural_network import BernoulliRBM

import beliefbench as bb


def marginals(p: np.ndarray, options: bb.BuildOptions) -> bb.Network:
    """Independent bits with the target's marginals: n biases, which are exact for a product and for nothing else."""
    if len(p) > 1:
        raise bb.Unsupported("marginals has no inputs, so k must be 0")
    n = p.size.bit_length() - 1
    bits = np.arange(p.size)[:, None] >> np.arange(n) & 1
    with np.errstate(divide="ignore"):
        logits = np.log(p[0] @ bits) - np.log(p[0] @ (1 - bits))
    return bb.Network(layers=[(None, logits.clip(-options.sharpness, options.sharpness))])


rows = bb.run(construction=["gray", marginals], target="ising", n=range(2, 9), out="own-construction.h5")
print(bb.table(rows, columns="parameters,error_tv"))

figure, panels = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
for panel, column in zip(panels, ["parameters", "error_tv"]):
    for name, own in rows.groupby("construction"):
        panel.semilogy(own["n"].to_numpy(), own[column].to_numpy(), "o-", label=name)
    panel.set(xlabel="n", ylabel=column)
panels[0].legend()
figure.savefig("own-construction.png")

# scikit-learn can only give a pseudo-likelihood, since it does not sum over the states.
source = bb.build("gray", "ising", n=8)
train, test = bb.sample(source, count=5000, seed=1), bb.sample(source, count=2000, seed=2)
model = BernoulliRBM(n_components=12, learning_rate=0.05, n_iter=20, random_state=0).fit(train.to_numpy(float))
rbm = bb.Network(rbm=(model.components_, model.intercept_hidden_, model.intercept_visible_))
for name, network in (("the source of the samples", source), ("BernoulliRBM", rbm)):
    print(f"Log-likelihood of {name}: {bb.evaluate(network, test=test).test_log_likelihood:.6f} nats a sample")
