from review.admin import audit, dashboard, log, studies

__all__ = ["audit", "dashboard", "log", "studies"]
