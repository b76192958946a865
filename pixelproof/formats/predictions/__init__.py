"""Predictions made elsewhere: a plain table, VLMEvalKit's results, lmms-eval's samples and Inspect's logs."""
