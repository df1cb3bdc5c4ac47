"""The naive forecast in words."""

from regreport.settings.declared import Settings


def naive_name(settings: Settings) -> str:
    return "the seasonal naive forecast" if (settings.season or 1) > 1 else "the naive forecast"


def naive_meaning(settings: Settings) -> str:
    seasonal = (settings.season or 1) > 1
    if settings.cutoff or settings.horizon:
        if seasonal:
            return f"the last actual known at the cutoff from the same point in a season of {settings.season} steps"
        return "the last actual known at the cutoff"
    return f"the actual {settings.season} steps earlier" if seasonal else "the previous actual"
