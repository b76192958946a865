"""Models' answers: evaluators, their responses, accuracy reports and the hard rule."""
