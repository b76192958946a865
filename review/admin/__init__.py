from review.admin import audit, log, road, studies

__all__ = ["audit", "log", "road", "studies"]
