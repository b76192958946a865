from review.admin import dashboard, dataset_page, log, rulings, studies

__all__ = ["dashboard", "dataset_page", "log", "rulings", "studies"]
