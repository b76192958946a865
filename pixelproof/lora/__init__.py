"""Splits data and trains a LoRA adapter. Only `batches`, `targets` and `trainer` import PyTorch."""
