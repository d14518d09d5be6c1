"""Write the maps' coasts and borders from Natural Earth's 1:50m countries (public domain).

Usage: python scripts/cut_outlines.py countries-50m.json

The input is the TopoJSON file of that name in the npm package world-atlas 2.0.2.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

OUTPUT = Path(__file__).parents[1] / "src/tamiz/report/outlines.npz"


def arcs_in(nested: list | int) -> list[int]:
    """The arcs of a geometry. TopoJSON writes ~i for arc i run backwards."""
    if isinstance(nested, int):
        return [max(nested, ~nested)]
    return [arc for item in nested for arc in arcs_in(item)]


def main() -> None:
    topology = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    scale, shift = (np.array(topology["transform"][key]) for key in ("scale", "translate"))
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    countries = topology["objects"]["countries"]["geometries"]
    uses = Counter(arcs_in([country["arcs"] for country in countries]))
    arrays = {}
    for kind, shared in [("coasts", False), ("borders", True)]:
        lines = [arcs[i] for i in sorted(uses) if (uses[i] > 1) == shared]
        arrays[kind] = np.round(np.concatenate(lines) * 100).astype(np.int16)
        arrays[f"{kind}_lengths"] = np.array([len(line) for line in lines])
    np.savez_compressed(OUTPUT, **arrays)


if __name__ == "__main__":
    main()
