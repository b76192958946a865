"""Reads a page's form as a browser would send it."""

from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.open = [], None

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "form":
            self.forms.append({})
        elif tag == "option":
            if "selected" in given and self.open:
                self.forms[-1].setdefault(self.open, []).append(given["value"])
        elif not self.forms or "name" not in given:
            return
        elif tag in ("select", "textarea"):
            self.open, self.text = given["name"], ""
        elif given.get("type") in ("checkbox", "radio"):
            if "checked" in given:
                self.forms[-1].setdefault(given["name"], []).append(given.get("value", "on"))
        elif tag == "input" and given.get("type") not in ("submit", "file"):
            self.forms[-1].setdefault(given["name"], []).append(given.get("value") or "")

    def handle_data(self, data):
        if self.open:
            self.text += data

    def handle_endtag(self, tag):
        if tag == "textarea" and self.open:
            self.forms[-1][self.open] = [
                self.text.removeprefix("\n").replace("\r\n", "\n").replace("\n", "\r\n")
            ]
        if tag in ("select", "textarea"):
            self.open = None


def form_in(reply, field="seen", number=0):
    """One of the forms that have this field, as `{name: [values]}`."""
    parser = _Forms()
    parser.feed(reply.text)
    return [form for form in parser.forms if field in form][number]
