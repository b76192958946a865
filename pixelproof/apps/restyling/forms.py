from django import forms


def _text(help_text: str = "", *, label: str | None = None, rows: int = 0) -> forms.CharField:
    widget = forms.Textarea({"rows": rows}) if rows else None
    return forms.CharField(label=label, required=False, help_text=help_text, widget=widget)


class UploadForm(forms.Form):
    file = forms.FileField(label="Zip", help_text="Each image is named after its draft's id or image hash.")
    into = _text("Empty for a dataset of their own.", label="Into the dataset")


class RestyleForm(forms.Form):
    model = forms.CharField(help_text="The endpoint's name for it.")
    base_url = _text("Empty for OpenAI's own.", label="Base URL")
    api_key_env = _text("The worker's environment variable that holds the key.", label="Key variable")
    tasks = _text("Separated by commas. Empty takes all.")
    prompt = _text("Empty for each ActiveVision task's built-in prompt.", rows=3)
    size = _text("Such as 1024x1024.")
    quality = _text()
    take = forms.IntegerField(initial=1, required=False, help_text="Another number pays for new images.")
    image_price = forms.FloatField(required=False, help_text="US dollars for an image.")
    cost_cap = forms.FloatField(required=False, help_text="US dollars, for this run.")
    into = _text("Empty for a dataset of their own.", label="Into the dataset")

    def clean_tasks(self) -> list[str]:
        return [task.strip() for task in self.cleaned_data["tasks"].split(",") if task.strip()]
