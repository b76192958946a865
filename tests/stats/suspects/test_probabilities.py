import numpy as np
import pytest
from scipy.special import softmax

from pixelproof.stats.suspects import hunt, probabilities, rates, votes
from pixelproof.stats.suspects.rates import Said


def simulated(accuracies, *, size=2000, rate=0.06, shared=0.5, missing=0.0, seed=0):
    """Answers by instance and model, where 0 is the key and -1 is missing, and which keys are wrong."""
    rng = np.random.default_rng(seed)
    faulty, shape = rng.random(size) < rate, (size, len(accuracies))
    truth = np.where(faulty, rng.integers(1, 4, size), 0)[:, None]
    # Each instance has a difficulty and a tempting answer, which all the models share.
    draw = np.where(rng.random(shape) < shared, rng.random((size, 1)), rng.random(shape))
    slip = np.where(rng.random(shape) < shared, rng.integers(1, 4, (size, 1)), rng.integers(1, 4, shape))
    given = np.where(draw < accuracies, truth, (truth + slip) % 4)
    return np.where(rng.random(shape) < missing, -1, given), faulty


def weighed(given):
    at, model = np.nonzero(given >= 0)
    tasks = np.arange(len(given)) % 10
    found = votes.weigh(
        votes.Votes(at, model, given[at, model]), tasks=tasks, choices=np.full(len(given), 4.0)
    )
    return found, rates.Clues(
        tasks, np.zeros_like(tasks), found.ratios, np.zeros(len(given)), np.ones(len(given))
    )


def reviewed(clues, places, said):
    places = np.array(places, int)
    return rates.Reviewed(clues.of(places), np.eye(len(Said))[np.array(said, int)], np.zeros(len(places)))


def chances(given):
    found, clues = weighed(given)
    return rates.learn(found.by_rate, reviewed(clues, [], [])).chances(clues)


@pytest.mark.parametrize(("models", "missing"), [(1, 0), (3, 0), (8, 0.4)])
def test_any_number_of_models_finds_wrong_keys_at_about_the_stated_rate(models, missing):
    given, faulty = simulated([0.85] * models, missing=missing)
    found = chances(given)
    top = np.argsort(-found)[:100]
    assert faulty[top].mean() > 3 * faulty.mean()
    assert faulty[top].mean() == pytest.approx(found[top].mean(), abs=0.25)


def test_a_guesser_weighs_next_to_nothing_and_copies_share_a_vote():
    given, _ = simulated([0.9, 0.9, 0.25])
    first, second, guesser, *copies = weighed(np.hstack([given, given[:, [1, 1]]]))[0].weights
    assert first == 1 and guesser < 0.05
    assert second + sum(copies) == pytest.approx(1, abs=0.15)


def test_weak_models_that_all_disagree_with_a_key_prove_little():
    assert chances(simulated([0.27] * 7)[0]).max() < 0.3


def test_unanimous_dissent_counts_for_less_where_models_share_their_errors():
    def unanimous(shared):
        given, _ = simulated([0.75] * 6, shared=shared)
        given[0] = 2
        return chances(given)[0]

    assert unanimous(0) > 0.8 > 0.5 > unanimous(0.95)


def test_reviews_raise_their_tasks_rate_and_finding_the_expected_faults_does_not():
    found, clues = weighed(np.full((200, 1), -1))
    belief = rates.learn(found.by_rate, reviewed(clues, [0, 10, 20], [Said.FLAGGED_DIFFERING] * 3))
    bad, other = belief.chances(clues)[[30, 31]]
    assert bad > 2 * other

    sure = clues._replace(sign=np.full(200, 1000.0))
    belief = rates.learn(found.by_rate, reviewed(sure, [0, 10, 20], [Said.FLAGGED_DIFFERING] * 3))
    bad, other = belief.chances(clues)[[30, 31]]
    assert bad == pytest.approx(other, rel=0.01)


def test_reviews_that_were_summed_up_count_as_they_did():
    found, clues = weighed(simulated([0.8] * 3, size=300)[0])
    seen = reviewed(clues, [0, 10, 5], [Said.FLAGGED_DIFFERING, Said.DIFFERING, Said.VALID_MATCHING])
    belief = rates.learn(found.by_rate, seen)
    later = rates.learn(belief.summed_up(found.by_rate, seen)[0], reviewed(clues, [], []))
    assert later.chances(clues) == pytest.approx(belief.chances(clues), abs=0.02)


def test_a_shortlist_has_the_likeliest_and_the_best_of_every_task():
    found, clues = weighed(np.full((1000, 1), -1))
    clues = clues._replace(ratio=np.where(clues.task == 0, 5.0, 0.0))
    listed = hunt.shortlist(rates.learn(found.by_rate, reviewed(clues, [], [])), clues, 60)
    sizes = np.bincount(clues.task[listed])
    assert len(listed) == 60 and sizes[0] >= 30 and len(sizes) == 10 and sizes.min() >= 2


def test_the_interval_of_the_remaining_faults_covers_them():
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        chance = rng.beta(0.4, 4, 1000)
        faulty = rng.random(1000) < chance
        left = 80 + np.argsort(-chance[80:])[150:]
        # The estimate must hold though the probabilities are out by a factor of three.
        sample = hunt.RandomShare(faulty[:80], chance[:80] / 3, np.ones(80))
        found = hunt.remaining(chance[left] / 3, sample, reached=chance[left].max() / 3)
        covered.append(found.low <= faulty[left].sum() <= found.high)
    assert 0.92 <= np.mean(covered) < 1


def test_with_no_random_review_what_remains_is_not_estimated():
    none = hunt.RandomShare(np.zeros(0, bool), np.zeros(0), np.zeros(0))
    assert hunt.remaining(np.full(9, 0.1), none, reached=0.1).value is None


def test_reviews_teach_which_labels_are_often_wrong_unless_all_are_alike():
    found, clues = weighed(np.full((300, 1), -1))
    clues = clues._replace(label=rates.number_labels([("Which?", "abc"[n % 3]) for n in range(300)]))

    def factors(faulty):
        said = [Said.FLAGGED_DIFFERING if faulty(n) else Said.VALID_MATCHING for n in range(90)]
        return rates.learn(found.by_rate, reviewed(clues, range(90), said)).factors(clues)[:3]

    first, second, third = factors(lambda n: n % 3 == 0 and n < 36)
    assert first > 4 * max(second, third)
    assert factors(lambda n: n < 12) == pytest.approx(1, abs=0.15)
    assert rates.number_labels([("A?", "yes"), ("B?", "yes"), ("A?", "yes")]).tolist() == [1, 0, 1]


def classified(*skills, plain=(), size=2000):
    """The log ratios from simulated classifiers of four classes, and which labels are wrong. Class 0 is the label."""
    given, faulty = simulated([1.0, *plain], size=size)
    rng, truth = np.random.default_rng(1), np.eye(4)[given[:, 0]]
    shares = np.vstack(
        [softmax(3 * (skill * truth + rng.normal(size=(size, 4))), axis=1) for skill in skills]
    )
    answers = np.concatenate([shares.argmax(axis=1), given[:, 1:].T.ravel()])
    model, at = np.divmod(np.arange(len(answers)), size)
    spreads = probabilities.Spreads(np.arange(len(shares)), shares[:, 0], shares[:, 1:])
    about = {"tasks": np.zeros(size, int), "choices": np.full(size, 4.0)}
    return probabilities.weigh(votes.Votes(at, model, answers), spreads, **about).ratios, faulty


def test_probabilities_add_to_plain_answers_and_a_sure_guesser_takes_nothing_away():
    def found(*skills, **more):
        ratios, faulty = classified(*skills, **more)
        return faulty[np.argsort(-ratios, kind="stable")[:120]].sum()

    assert np.abs(classified(0)[0]).max() < 0.2
    assert found(2, 0) >= found(2) - 2 > 50
    assert found(2, plain=[0.8]) > max(found(2), found(0, plain=[0.8])) + 5
