from django import forms


def _text(help_text: str = "", *, label: str | None = None, rows: int = 0) -> forms.CharField:
    widget = forms.Textarea({"rows": rows}) if rows else None
    return forms.CharField(label=label, required=False, help_text=help_text, widget=widget)


class ReleaseForm(forms.Form):
    version = forms.CharField(max_length=50, help_text="Such as 1.0.0. It can never be changed.")
    description = _text("Opens the dataset card.", rows=3)
    creator = _text()
    url = _text("Where it will be published.", label="URL")
    published = _text("YYYY-MM-DD", label="Date of publication")
    licence = _text("Added to the dataset's own.")
    credit = _text("Added to the dataset's own.")
    not_for_training = forms.BooleanField(required=False)
    reviewed_only = forms.BooleanField(
        required=False, help_text="Holds only instances that a reviewer or an adjudicator has judged."
    )
