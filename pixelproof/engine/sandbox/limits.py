"""How much a world may use."""

from dataclasses import dataclass

MIB = 2**20


@dataclass(frozen=True)
class Limits:
    seconds: float = 20  # for one call
    average_seconds: float = 5  # over a process's calls, so that a world cannot crawl for hours either
    memory: int = 2048 * MIB  # of address space, for one process
    output: int = 1 * MIB  # printed by one call, and again for a scene's JSON
    scratch: int = 16 * MIB
    scratch_files: int = 64
    image_side: int = 4096
    image_pixels: int = 2048 * 2048

    def fits_image(self, width: int, height: int) -> bool:
        return (
            0 < width <= self.image_side
            and 0 < height <= self.image_side
            and width * height <= self.image_pixels
        )


# Read when a process starts, so that tests can put tighter ones in its place.
LIMITS = Limits()
