"""What `serve --demo` sets up: real instances and open studies, and no invented reviews."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from pixelproof import paths
from pixelproof.apps.catalog.models import Dataset, World
from pixelproof.apps.catalog.services.generation import generate_dataset
from pixelproof.apps.catalog.services.library import sync_library, sync_teaching_examples
from pixelproof.apps.catalog.world_params import Generate
from pixelproof.apps.console.logins import create_login
from pixelproof.apps.jobs.registry import Progress
from review.demo_dataset import planted_dataset
from review.demo_training_set import training_set
from review.models import Study
from review.services.studies import create_study
from review.study_params import NewStudy

NAME = "demo"
_PASSWORD_FILE = "demo-password"
LOGIN = "admin"
SCENES_PER_WORLD = 2
GUIDELINES = (
    "These questions come from the built-in worlds. Some take a second and some a minute: zoom in and take your "
    "time. Flag an instance if a careful person could not be sure of its answer."
)

TEACHING = "teaching-example"
HONEST_COMPANY = ("acute_angle", "circles_touch")  # each takes a second to answer
TEACHING_SCENES = 24
TEACHING_BUDGET = 60
TEACHING_GUIDELINES = (
    "These are quick. Answer what you see: the recorded answers are held back until the end. "
    "Then see the study's task audit in the admin."
)

HUNT = "planted-errors"
HUNT_BUDGET = 15
HUNT_GUIDELINES = (
    "A few recorded answers in this dataset are wrong on purpose. Answer what you see, and flag those. "
    "Then see the study's report and its suspects in the admin."
)


@dataclass(frozen=True)
class Demo:
    study: Study
    teaching: Study
    training_set: Dataset
    password: str | None  # None once the user has set their own


def prepare(*, progress: Progress) -> Demo:
    """Adds only what is missing, so running it again keeps the data."""
    worlds = sync_library()
    if not (study := Study.objects.filter(slug=NAME).first()):
        made = generate_dataset(
            Generate(name=NAME, worlds=tuple(each.slug for each in worlds), per_world=SCENES_PER_WORLD),
            progress=progress,
        )
        study = create_study(
            NewStudy(
                slug=NAME,
                title="Demo study",
                dataset=made.dataset.name,
                reviewers=(
                    "Reviewer A",
                    "Reviewer B",
                ),
                stratify_by=Study.Stratum.PROFILE,
                guidelines=GUIDELINES,
            )
        )
    teaching = Study.objects.filter(slug=TEACHING).first() or teaching_study(worlds, progress=progress)
    if not Study.objects.filter(slug=HUNT).exists():
        hunt_study()
    shapes, password = training_set(), _password()
    if user := User.objects.filter(username=LOGIN).first():
        return Demo(study, teaching, shapes, password if user.check_password(password) else None)
    create_login(name=LOGIN, password=password)
    return Demo(study, teaching, shapes, password)


def has_its_password() -> bool:
    """Whether the demo's login is there, with the password that the data folder holds."""
    user = User.objects.filter(username=LOGIN, is_active=True).first()
    return bool(user and (paths.home() / _PASSWORD_FILE).exists() and user.check_password(_password()))


def _password() -> str:
    return paths.stored_secret(_PASSWORD_FILE).replace("-", "").replace("_", "")[:20]


def teaching_study(library: list[World], *, progress: Progress) -> Study:
    """A world with a planted mistake among honest ones, for one newcomer to catch. They are not told which."""
    worlds = [*sync_teaching_examples(), *(world for world in library if world.slug in HONEST_COMPANY)]
    made = generate_dataset(
        Generate(name=TEACHING, worlds=tuple(each.slug for each in worlds), per_world=TEACHING_SCENES),
        progress=progress,
    )
    return create_study(
        NewStudy(
            slug=TEACHING,
            title="Teaching example",
            dataset=made.dataset.name,
            reviewers=("Newcomer",),
            budget=TEACHING_BUDGET,
            reveal_batch=TEACHING_BUDGET,
            guidelines=TEACHING_GUIDELINES,
        )
    )


def hunt_study() -> Study:
    """Simulated models point the way to a few planted wrong labels, and one newcomer checks them."""
    return create_study(
        NewStudy(
            slug=HUNT,
            title="Planted errors",
            dataset=planted_dataset().name,
            reviewers=("Newcomer",),
            budget=HUNT_BUDGET,
            hunt=Study.Hunt.INSTANCES,
            guidelines=HUNT_GUIDELINES,
        )
    )
