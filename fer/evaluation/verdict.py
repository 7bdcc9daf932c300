"""A comparison's outcome in a few sentences, of which the first is the headline."""

from fer.analysis.audit import BY_GROUP
from fer.analysis.differences import LEVEL, against_member
from fer.analysis.diversity import Gain
from fer.analysis.scores import Standing
from fer.evaluation.results import Comparison
from fer.evaluation.wording import listed, p_text, points
from fer.runs.groups import Group

MOST_NAMED = 3


def verdict(comparison: Comparison) -> list[str]:
    best, *others = comparison.standings
    rivals = [one for one in others if one.model.folds == best.model.folds]
    tied = [one.model.name for one in (best, *rivals) if best.accuracy - one.accuracy < 1e-12]
    interval = f"95% interval {best.interval[0]:.1%} to {best.interval[1]:.1%}"
    score = f"{best.accuracy:.2%} on test ({'; '.join([*_basis(best, comparison.repeats), interval])})"
    if tied[1:]:
        names = f"{len(tied)} models" if len(tied) > MOST_NAMED else listed(tied)
        headline, rest = f"{names} tie at {score}", _choice(comparison, tied)
    elif rivals:
        headline = f"{best.model.name} is best, with {score}"
        rest = [*_lead(comparison, best, rivals[0]), *_choice(comparison, tied)]
    else:
        headline = f"{best.model.name} scores {score}"
        rest = [f"No other model was tested on {'the same folds' if others else 'this data'}."]
    if best.seen and (unseen := best.summary.unseen.mean) is not None:
        who = f"{best.model.name} scores" if tied[1:] else "but" if unseen < best.accuracy else "and"
        headline += f"{';' if tied[1:] else ','} {who} {unseen:.2%} on the samples that training has not seen"
    return [
        f"{headline}.",
        *_leak(comparison, best),
        *rest,
        *_ensemble(comparison),
        *_shipped(comparison.shipped, best),
    ]


def what_counts_as_seen(group: Group) -> str:
    known = ["clip"] if group.clusters.known is None else group.clusters.known  # format 1 knew no people
    return listed(["a copy", "a near copy", *(BY_GROUP[unit] for unit in BY_GROUP if unit in known)], "or")


def _leak(comparison: Comparison, best: Standing) -> list[str]:
    if not best.seen:
        return []
    fault = "The two data sets overlap" if comparison.home else "The split leaks"
    count = f"{best.seen:,} of the {best.samples:,} test samples {'has' if best.seen == 1 else 'have'}"
    ending = ", so there is no leak-free figure" * (best.summary.unseen.mean is None)
    return [f"{fault}: {count} {what_counts_as_seen(comparison.group)} in training{ending}."]


def _basis(best: Standing, repeats: str) -> list[str]:
    folds, seeds = best.model.folds, len(best.model.by_seed())
    over = [f"{count} {noun}" for count, noun in ((len(folds), "folds"), (seeds, repeats)) if count > 1]
    alone = [f"fold {folds[0]} only"] * (len(folds) == 1 and folds[0] is not None)
    return alone + ([f"mean of {listed(over)}"] if over else [])


def _lead(comparison: Comparison, best: Standing, second: Standing) -> list[str]:
    test = next(
        one for one in comparison.differences if (one.first, one.second) == (best.model, second.model)
    )
    seeded = test.p_seeds is not None
    real = test.significant and test.lead > 0 and (seeded or test.only_first > test.only_second)
    sentences = [
        f"{'That model' if best.seen else 'It'} leads {second.model.name} by "
        f"{points(best.accuracy - second.accuracy)}, which "
        f"{'is more than' if real else 'cannot be told from'} the noise of the test samples"
        f"{' and the seeds' * seeded} (corrected p = {p_text(test.p_corrected)})."
    ]
    pair = zip((best.model, second.model), test.seeds, strict=True)
    if real and (lone := [model.name for model, seeds in pair if seeds == 1 and not model.deterministic]):
        sentences.append(f"That leaves out the luck of training {listed(lone)}: train with more seeds.")
    if best.seen and (second.summary.unseen.mean or 0) > (best.summary.unseen.mean or 0):
        sentences.append(f"On unseen samples {second.model.name} is ahead of {best.model.name}.")
    return sentences


def _choice(comparison: Comparison, leaders: list[str]) -> list[str]:
    """Which model to take is for validation to say."""
    if comparison.home:
        return []
    if not comparison.group.has_validation:
        return ["There is no validation set, so this order describes the models and must not choose one."]
    chosen = comparison.summaries[0]
    if any(one.val.mean == chosen.val.mean for one in comparison.summaries if one.model.name in leaders):
        return []
    return [f"Validation, on which to choose, prefers {chosen.model.name}."]


def _ensemble(comparison: Comparison) -> list[str]:
    """Of the one that was asked for, or among subsets the best on validation."""
    if not comparison.ensembles:
        return []
    ensemble = comparison.ensembles[0]
    gain, scores = Gain.of(ensemble), ensemble.scores
    sentence = f"The {ensemble.method} ensemble of {len(ensemble.names)} scores {scores['test_accuracy']:.2%}"
    if scores["test_accuracy_unseen"] not in (None, scores["test_accuracy"]):
        sentence += f" ({scores['test_accuracy_unseen']:.2%} unseen)"
    member = "its best member" + " with its seeds averaged" * bool(
        ensemble.members.models[gain.best].by_seed()[1:]
    )
    if not (lead := gain.over["best"]):
        return [f"{sentence}, the same as {member}."]
    p = against_member(ensemble, gain.best, comparison.group)
    return [
        f"{sentence}: {points(lead)} {'below' if lead < 0 else 'above'} {member}, which "
        f"{'is more than' if p < LEVEL else 'cannot be told from'} noise (p = {p_text(p)})."
    ]


def _shipped(shipped: Standing | None, best: Standing) -> list[str]:
    if not shipped:
        return []
    unseen = f" ({shipped.summary.unseen.mean:.2%} unseen)" if shipped.seen else ""
    ahead = ", which is more than any model here" * (shipped.accuracy > best.accuracy)
    return [f"The shipped model, as it comes, scores {shipped.accuracy:.2%}{unseen}{ahead}."]
