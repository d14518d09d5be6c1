"""Write the report's land outlines from Natural Earth's 1:50m land (public domain).

Usage: python scripts/cut_coastlines.py land-50m.json

The input is the TopoJSON file of that name in the npm package world-atlas 2.0.2.
"""

import json
import sys
from pathlib import Path

import numpy as np

OUTPUT = Path(__file__).parents[1] / "src/tamiz/report/coastlines.npz"


def main() -> None:
    topology = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    scale, shift = (np.array(topology["transform"][key]) for key in ("scale", "translate"))
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    hundredths = np.round(np.concatenate(arcs) * 100).astype(np.int16)
    np.savez_compressed(OUTPUT, hundredths=hundredths, lengths=[len(arc) for arc in arcs])


if __name__ == "__main__":
    main()
