"""A format-1 run's details.json in today's layout. Its summary.json needs no change."""

from tamiz.runs.migration.trees import upgrade_tree
lazy from tamiz.runs.folder import Document


def upgrade_details(summary: Document, details: Document) -> Document:
    """Format 1 listed the data sets' details by position, with those of the search among them."""
    if summary["format"] > 1:
        return details
    entries, study = summary["datasets"], summary["study"]
    upgraded: list[Document]
    if study == "relate":
        # It kept the case in words alone, and a step that is not known is shown as it is.
        upgraded = [{"steps": [entry["case"]] if entry["case"] else []} for entry in entries]
    else:
        upgraded = [_entry(study, old) for old in details["datasets"]]
    for entry, new in zip(entries, upgraded, strict=True):
        if new.get("tree"):
            new["tree"] = upgrade_tree(new["tree"], entry["target"], new["search"]["classes"])
    by_file = {entry["file"]: new for entry, new in zip(entries, upgraded, strict=True)}
    return details | {"datasets": by_file, "ranking": details.get("ranking") or None}


def _entry(study: str, old: Document) -> Document:
    renamed = {
        "compare": {
            "tree": "tree",
            "regression": "regression",
            "clustering": "framing",
        },
        "quake": {"seismic": "seismic", "forecasts": "probability"},
        "noise": {"error_curves": "models", "precision": "precision"},
    }[study]
    return {"search": old} | {name: old[old_name] for name, old_name in renamed.items()}
