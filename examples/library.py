"""regreport as a library: a data frame in; a verdict, tables and a report out."""

from pathlib import Path

import pandas as pd

import regreport

sales = pd.read_csv(Path(__file__).with_name("ames.csv"))
report = regreport.evaluate(
    sales,
    actual="price",
    predicted="boosted",
    features=["living_area", "quality", "year_built"],
    segments=["neighborhood"],
    unit="$",
    require=["mae <= 25000"],
)

print(report.verdict)
print(report.metrics[["metric", "value", "low", "high"]])
report.save("ames-library.html")
report.assert_passed()
