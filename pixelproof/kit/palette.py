"""The Okabe-Ito colours, which stay apart under the common kinds of colour blindness, and three neutrals."""

Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
GREY: Colour = (150, 150, 150)
BLACK: Colour = (20, 20, 20)

ORANGE: Colour = (230, 159, 0)
SKY: Colour = (86, 180, 233)
GREEN: Colour = (0, 158, 115)
YELLOW: Colour = (240, 228, 66)
BLUE: Colour = (0, 114, 178)
RED: Colour = (213, 94, 0)
PINK: Colour = (204, 121, 167)

HUES: tuple[Colour, ...] = (BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW)

# The same hues mixed half and half with white, as grounds for dark lines.
TINTS: tuple[Colour, ...] = tuple(((r + 255) // 2, (g + 255) // 2, (b + 255) // 2) for r, g, b in HUES)
