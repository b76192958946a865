from review.models.assignments import Assignment, Verdict
from review.models.categories import Category
from review.models.log import LogEntry
from review.models.rankings import Ranking
from review.models.reserves import Reserve
from review.models.reviewers import Reviewer
from review.models.rulings import BulkRuling, Ruling
from review.models.shortlists import Shortlist
from review.models.studies import Item, Study

__all__ = [
    "Assignment",
    "BulkRuling",
    "Category",
    "Item",
    "LogEntry",
    "Ranking",
    "Reserve",
    "Reviewer",
    "Ruling",
    "Shortlist",
    "Study",
    "Verdict",
]
