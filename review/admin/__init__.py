from review.admin import audit, dashboard, log, rulings, studies

__all__ = ["audit", "dashboard", "log", "rulings", "studies"]
