import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import softmax

from fer.ensemble.weighted import learn_weights


@settings(max_examples=12)
@given(st.integers(0, 2**32 - 1), st.integers(2, 6))
def test_fifty_epochs_reach_scipys_optimum_beside_fits_of_other_sizes(seed, members):
    random = np.random.default_rng(seed)
    # Members share some of their mistakes, and differ in skill and in confidence.
    logits = random.normal(size=(500, 1, 7)) + random.normal(size=(500, members, 7))
    logits[:, :, 0] += random.uniform(0, 2.5, members)
    true_class = softmax(logits * random.uniform(0.5, 3, (members, 1)), axis=2)[:, :, 0]

    def loss(weights):
        return -np.log(true_class @ weights).mean()

    total = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    best = minimize(
        loss, np.full(members, 1 / members), bounds=[(0, 1)] * members, constraints=total, tol=1e-12
    )
    _, learned, _ = learn_weights([true_class[:90], true_class, np.vstack([true_class[:, ::-1]] * 2)])
    np.testing.assert_allclose(learned, best.x, atol=2e-3)
    assert loss(learned) - best.fun < 1e-5


def test_a_sample_that_every_member_rules_out_does_no_harm():
    np.testing.assert_allclose(learn_weights([np.array([[0.0, 0.0], [0.9, 0.1]])]), [[1, 0]], atol=1e-3)
