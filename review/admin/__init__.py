from review.admin import audit, log, studies

__all__ = ["audit", "log", "studies"]
