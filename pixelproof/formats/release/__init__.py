"""The files of a release. The same facts and entries give the same bytes."""
