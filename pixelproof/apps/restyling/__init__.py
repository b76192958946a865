"""Restyling: new images for drafts, from an image-edit model or from elsewhere."""
