from django.db import models


class StoredImage(models.Model):
    """An image file as it was given, and the file from which it is shown. Both are stored by their hash.

    They are one file unless it had to be redrawn. So read it through `shown_bytes`, which cuts the metadata out.
    """

    sha256 = models.CharField(max_length=64, primary_key=True)
    extension = models.CharField(max_length=8)
    shown_sha256 = models.CharField(max_length=64)
    shown_type = models.CharField(max_length=20)
    pixels_sha256 = models.CharField(max_length=64)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["pixels_sha256"], name="images_by_pixels")]  # to find copies

    def __str__(self) -> str:
        return self.sha256

    @property
    def is_tiny(self) -> bool:
        """Whether even its thumbnail is enlarged. Pages do that with sharp squares, which smoothing would blur."""
        return max(self.width, self.height) <= 64

    @property
    def is_small(self) -> bool:
        """The same, where it is shown large."""
        return max(self.width, self.height) <= 160
