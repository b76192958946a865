from review.admin import log, studies

__all__ = ["log", "studies"]
