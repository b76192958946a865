"""What the name of a column says about it. Each pattern matches a whole column key."""

import re

ITEM = re.compile(
    r"_?(?:item|hit|unit|subject|example|instance|sample|doc|document|case|stimulus|uid|pair)_?(?:id|no|number)?"
    r"|(?:task|assignment:task|question|image|text|tweet|sentence|comment|post)_?id|id|identifier"
)
INDEX = re.compile(r"column_1|unnamed:_0|rownames")  # what pandas and R write before the columns
# An item's id, if it has no other.
CONTENT = re.compile(r"task|question|image|text|tweet|sentence\d?|file_?(?:name)?|url|input:\w+")
_PERSON = (
    r"_?(?:reviewer|rater|annotator|coder|judge|worker|user|participant|observer|labell?er|expert|performer)"
)
REVIEWER = re.compile(rf"(?:assignment:)?{_PERSON}_?(?:id|name)?|completed_by|prolific_pid")
REVIEWERS = re.compile(rf"{_PERSON}(?:s|_?ids)")
ONE_REVIEWER = re.compile(rf"{_PERSON}[_.]?\w+|(?:r|ann|label|rating|score)_?\d+")
_RATING = r"label|rating|score|verdict|annotation|judge?ment|response|choice|answer"
LABEL = re.compile(rf"(?:{_RATING}|category)(?:_name)?|output:\w+")
LABELS = re.compile(rf"(?:\w+_)?(?:{_RATING}|vote|eval)s")
DERIVED = re.compile(r"(?:final|adjudicated|resolved)\w*|(?:dis)?agree(?:d|ment)?|match|same")
FREQUENCY = re.compile(r"freq|frequency|count|n|weight")
NO_RATING = re.compile(
    r"world|notes?|comments?|remarks?|(?:ground_?)?truth|gold(?:_\w+)?|mean|total|sum"
    r"|(?:majority|consensus)(?:_\w+)?"
    r"|(?:annotation|assignment|submission|response|session|study|caption)_?id|(?:golden|hint|assignment):\w+"
    r"|\w*(?:_at|_time|timestamp)|time|(?:start|end|recorded)?_?date|seconds|duration\S*"
)
