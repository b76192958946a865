from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.images import original_bytes
from tests.support.factories import make_instance, png


def test_files_are_matched_by_id_or_by_the_hash_that_an_export_names_them_with(mazes, command, tmp_path):
    first, _, _ = mazes.instances.order_by("pk")
    slashed = make_instance(mazes, key="part/v1.2")
    command("export", "d", "--format", "jsonl", "--out", out := tmp_path / "out")
    (out / "images" / f"{first.image_id}.png").write_bytes(by_hash := png())
    (out / "part").mkdir()
    (out / "part" / "v1.2.PNG").write_bytes(by_id := png())
    assert command("restyle", "d", "--from", out, "--dry-run").json["restyled"] == 2
    assert Dataset.objects.count() == 1
    done = command("restyle", "d", "--from", out).json
    assert (done["added"], done["remaining"]) == (2, 2)  # the other files still show their drafts
    assert [original_bytes(each.restyled.get().image) for each in (first, slashed)] == [by_hash, by_id]
    assert command("restyle", "d", "--from", out).json["added"] == 0


def test_every_bad_file_is_named_and_nothing_is_stored(mazes, command, tmp_path):
    good, torn, _ = mazes.instances.order_by("pk")
    for name, data in {good.key: png(), torn.key: png()[:60], "stranger": png()}.items():
        (tmp_path / f"{name}.png").write_bytes(data)
    refused = command("restyle", "d", "--from", tmp_path)
    assert refused.code == 2 and f"'{torn.key}.png'" in refused.err and "'stranger.png'" in refused.err
    assert Instance.objects.count() == 3
