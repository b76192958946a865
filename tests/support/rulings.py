"""Rulings by an adjudicator called "judge", unless another is named."""

from review.adjudication.rulings import Adjudicator


def rule_instance(instance, ruling, *, actor="judge", study=None, **said):
    Adjudicator(actor, study).rule(instance, ruling, **said)
    return instance


def rule_world(instance, ruling, *, actor="judge", study=None, **said):
    return Adjudicator(actor, study).rule_world(instance, ruling, **said)
