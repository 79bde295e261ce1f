"""Trains scikit-learn's BernoulliRBM on its 8 by 8 digits, and gets the exact log Z and test likelihood."""

from sklearn.datasets import load_digits
from sklearn.neural_network import BernoulliRBM

import beliefbench as bb

pixels = load_digits().data >= 8
train, test = pixels[:1400], pixels[1400:]
model = BernoulliRBM(n_components=16, learning_rate=0.05, n_iter=50, random_state=0).fit(train)

rbm = bb.Network(rbm=(model.components_, model.intercept_hidden_, model.intercept_visible_))
log_z, log_likelihoods = bb.log_partition(rbm), bb.log_likelihood(rbm, test)
print(f"log Z = {log_z:.6f}; test log-likelihood = {log_likelihoods.mean():.6f} nats an image")
