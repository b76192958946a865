from pixelproof.apps.campaigns.models.episodes import Dossier, Episode, Step
from pixelproof.apps.campaigns.models.loops import Loop
from pixelproof.apps.campaigns.models.profiles import Profile

__all__ = ["Dossier", "Episode", "Loop", "Profile", "Step"]
