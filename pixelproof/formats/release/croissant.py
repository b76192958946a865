"""Croissant 1.0 metadata, with the fields of its Responsible AI extension."""

from collections.abc import Mapping
from typing import Any

from pixelproof.formats.release import prose
from pixelproof.formats.release.facts import Facts
from pixelproof.formats.writing.rows import COLUMNS, LIST_COLUMNS

_OWN_TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes "
    "isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate "
    "separator source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "prov": "http://www.w3.org/ns/prov#",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _OWN_TERMS.split()},
}
# The records come from the Parquet, since a reader of JSON Lines or CSV may take the answer 007 for 7.
_RECORDS = "data.parquet"
_FILES = {
    _RECORDS: "application/x-parquet",
    "exclusions.jsonl": "application/jsonlines",
    "corrections.jsonl": "application/jsonlines",
    "errata.csv": "text/csv",
    "seeds.jsonl": "application/jsonlines",
    "release.json": "application/json",
}
_TYPES = {
    "image": "ImageObject",
    "tolerance": "Float",
    "not_for_training": "Boolean",
    **dict.fromkeys(("difficulty", "seed", "precision", "reviews", "flags"), "Integer"),
}
_OF_A_RELEASE = ("reviews", "flags", "verification", "supersedes", "task_faulty_share")


def croissant(facts: Facts, checksums: Mapping[str, str]) -> dict[str, Any]:
    """What is not known is left out."""
    edition = facts.edition
    metadata = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": ["http://mlcommons.org/croissant/1.0", "http://mlcommons.org/croissant/RAI/1.0"],
        "name": facts.dataset,
        "description": prose.summary(facts),
        "version": edition.version,
        "license": facts.terms.licence,
        "citeAs": facts.terms.credit,
        "creator": edition.creator and {"@type": "sc:Organization", "name": edition.creator},
        "url": edition.url,
        "datePublished": edition.published,
        **{f"rai:{name}": value for name, value in _responsible_ai(facts).items()},
        **_provenance(facts),
        "distribution": [_file(name, checksums[name]) for name in _FILES if name in checksums],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": "instances",
                "name": "instances",
                "description": "One question. For a choice, the answer is the option's text. "
                "Any images after the first are in the Parquet file's more_images column.",
                "key": {"@id": "instances/id"},
                "field": [_field(column) for column in ("image", *COLUMNS, *_OF_A_RELEASE)],
            }
        ],
    }
    return {name: value for name, value in metadata.items() if value or value is False}


def _responsible_ai(facts: Facts) -> dict[str, Any]:
    origins, studies = facts.counts.origins, facts.studies
    drawn = origins["generated"] == facts.instances
    kinds = {"generated": "Software Collection", "imported": "Secondary Data analysis", "restyled": "Others"}
    return {
        "dataCollection": " ".join(prose.origins(facts)),
        "dataCollectionType": [kind for origin, kind in kinds.items() if origins[origin]],
        "dataCollectionRawData": facts.generators
        and "generators/ holds the source, and seeds.jsonl the seeds.",
        "dataPreprocessingProtocol": prose.changes(facts),
        "dataAnnotationProtocol": prose.PROTOCOL if studies else prose.NO_REVIEW,
        "dataAnnotationPlatform": studies and "PixelProof",
        "dataAnnotationAnalysis": [prose.replay(facts), *map(prose.analysis, studies)],
        "annotationsPerItem": "; ".join(f"{s.reviews_per_instance} in the study {s.study}" for s in studies),
        "annotatorDemographics": studies and "Not collected.",
        "machineAnnotationTools": facts.generators and "Each generator's forward and inverse programs.",
        "hasSyntheticData": bool(origins["generated"] or origins["restyled"]),
        "dataSocialImpact": prose.social_impact(facts),
        "dataUseCases": prose.use(facts),
        "dataBiases": prose.biases(facts),
        "dataLimitations": prose.caveats(facts),
        "personalSensitiveInformation": "The images are drawn by programs. Reviewers are not named."
        if drawn
        else "Imported and restyled images were not screened for personal information. Reviewers are not named.",
        "dataReleaseMaintenancePlan": "This version is frozen. A later correction needs a new version.",
    }


def _provenance(facts: Facts) -> dict[str, Any]:
    sources = [f"The generator {each.world}, in {each.folder}" for each in facts.generators]
    if facts.counts.origins["imported"] or not sources:
        sources.append(facts.terms.credit or f"The imported dataset {facts.dataset}")
    steps = [*prose.origins(facts), prose.changes(facts)]
    return {
        "prov:wasDerivedFrom": [{"@type": "prov:Entity", "name": name} for name in sources],
        "prov:wasGeneratedBy": {
            "@type": "prov:Activity",
            "name": f"A release by PixelProof {facts.pixelproof}",
            "description": " ".join(steps),
        },
    }


def _file(name: str, sha256: str) -> dict[str, str]:
    identity = {"@type": "cr:FileObject", "@id": name, "name": name}
    return identity | {"contentUrl": name, "encodingFormat": _FILES[name], "sha256": sha256}


def _field(column: str) -> dict[str, Any]:
    source: dict[str, Any] = {"fileObject": {"@id": _RECORDS}, "extract": {"column": column}}
    if column == "image":
        source["transform"] = {"jsonPath": "bytes"}
    return {
        "@type": "cr:Field",
        "@id": f"instances/{column}",
        "name": column,
        "dataType": f"sc:{_TYPES.get(column, 'Text')}",
        **({"repeated": True} if column in LIST_COLUMNS else {}),
        "source": source,
    }
