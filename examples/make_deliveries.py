"""Make deliveries.csv, which is simulated: long trips are quicker per kilometre, and the centre is slow."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 3000

rng = np.random.default_rng(0)
distance = rng.uniform(0.5, 25, ROWS).round(1)
parcels = rng.integers(1, 9, ROWS)
zone = rng.choice(["centre", "north", "south", "harbour"], ROWS)
minutes = 5 + 40 * (1 - np.exp(-distance / 9)) + 1.5 * parcels + 4 * (zone == "centre") + rng.normal(0, 3, ROWS)
table = pd.DataFrame({"distance": distance, "parcels": parcels, "zone": zone, "minutes": minutes.round(1)})
table.to_csv(Path(__file__).with_name("deliveries.csv"), index=False, lineterminator="\n")
