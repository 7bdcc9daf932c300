import numpy as np
import pytest
import torch
from scipy.linalg import polar

from fer.models.muon import orthogonalise
from fer.models.optimizers import Optimization, Part, Schedule
from fer.training import hardware


@pytest.mark.parametrize("shape", [(16, 72), (72, 16)])
def test_orthogonalising_nears_scipys_polar_factor(shape):
    matrix = np.random.default_rng(0).normal(size=shape) * 50
    assert np.linalg.norm(orthogonalise(torch.tensor(matrix)).numpy() - polar(matrix)[0], ord=2) < 0.35


def rates(schedule, advance, values):
    settings = Optimization(schedule=schedule, lr=1, warmup=0.2, patience=1)
    optimizer = settings.build_optimizer([Part(torch.zeros(1, requires_grad=True))])
    state = Schedule(optimizer, settings, None)
    return [advance(state, value) or optimizer.param_groups[0]["lr"] for value in values]


def test_the_schedules_follow_their_descriptions():
    assert rates("linear", Schedule.set_progress, [0.1, 0.2, 0.6, 1]) == pytest.approx([0.5, 1, 0.5, 0])
    cosine = [0.5, 1, (1 + 0.5**0.5) / 2, 0.5, 0]
    assert rates("cosine", Schedule.set_progress, [0.1, 0.2, 0.4, 0.6, 1]) == pytest.approx(cosine)
    assert rates("plateau", Schedule.end_epoch, [3, 2, 2, 2, 1]) == [1, 1, 1, 0.5, 0.5]


@pytest.mark.parametrize(("native", "precision"), [(True, "bf16-mixed"), (False, "32-true")])
def test_bfloat16_is_chosen_only_where_the_processor_has_it(monkeypatch, native, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    assert hardware.choose_precision("auto", "cpu") == precision
