"""Planning a data set for each zone and magnitude of `quake`, and carrying the plan out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
lazy import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import to_days
from tamiz.engine.sweep import Unusable, sweep
from tamiz.runs.forecast import ZoneModel
from tamiz.runs.results.quake import CatalogDescription, Findings, QuakeEntry
from tamiz.seismic.catalogs.examples import EXAMPLES
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.selection import events_in
from tamiz.seismic.usable_years import usable_start
from tamiz.seismic.zones import Zone, parse_zones
from tamiz.studies.common.across import add_global_ensemble, rank_across
from tamiz.studies.common.conclusions import cell_statuses, conclude, results_table, tally
from tamiz.studies.common.details import search_details
from tamiz.studies.common.launch import Output, launch
from tamiz.studies.common.outputs import saved_models
from tamiz.studies.common.sources import Source, example_among, sources_of
from tamiz.studies.common.table_splits import time_cut, training_share
from tamiz.studies.quake.probabilities import ProbabilityScores, judged_probabilities
from tamiz.studies.quake.zone_details import zone_details
from tamiz.studies.quake.zone_models import ZoneModels
from tamiz.studies.quake.zone_study import ZoneStudy
lazy from tamiz.engine.events import Progress
lazy from tamiz.engine.runner import Runner
lazy from tamiz.runs.folder import RunFolder
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.common.settings import Execution
lazy from tamiz.studies.quake.settings import QuakeSettings


def start(catalogs: Sequence[object], settings: QuakeSettings, execution: Execution) -> Run:
    sources = sources_of(catalogs)
    return launch("quake", settings, execution, sources, lambda p: _Plan(sources, settings, p))


class _Plan:
    def __init__(self, sources: list[Source], settings: QuakeSettings, progress: Progress) -> None:
        self.settings, self.unusable = settings, Unusable()
        zones = parse_zones(settings.zone)
        catalog = read_catalog(*(source.data for source in sources), **settings.reading)
        credits = [EXAMPLES[s.location].credit for s in sources if s.location in EXAMPLES]
        self.catalog = CatalogDescription(len(catalog), catalog.attrs.get("repairs", {}), credits)
        if catalog.empty:
            left_out = "".join(f" {why}: {n:,}." for why, n in self.catalog.repairs.items())
            raise InputError(
                f"{sources[0].name} holds no earthquakes.{left_out} Use another catalog."
            )
        for repair, count in self.catalog.repairs.items():
            progress.say(f"Catalog: {repair} ({count:,}).")
        example = example_among(sources)
        if example and settings.mc is None:
            settings = replace(settings, mc=example.mc)
        cut, end = _test_period(catalog, settings)
        self.studies: dict[str, ZoneStudy] = {}
        for zone in zones or [example.zone if example else Zone("whole catalog")]:
            usual = example.magnitude if example else zone.magnitude
            progress.say(f"{zone.name}: fitting ETAS.")
            self._add(catalog, zone, settings.magnitude or [usual], settings, cut, end)
        self.unusable.require(list(self.studies))

    def _add(
        self,
        catalog: pd.DataFrame,
        zone: Zone,
        magnitudes: Sequence[float | None],
        settings: QuakeSettings,
        cut: float,
        end: float,
    ) -> None:
        """Plan a zone's data sets. A magnitude of None is chosen from the training events."""
        models = None
        for given in dict.fromkeys(magnitudes):
            with self.unusable.catching(zone.name if given is None else f"{zone.name} M{given:g}"):
                models = models or ZoneModels(catalog, zone, settings, cut)
                magnitude = models.usual_magnitude() if given is None else given
                name = f"{zone.name} M{magnitude:g}"
                self.studies[name] = ZoneStudy(name, models, magnitude, end)

    def carry_out(self, runner: Runner, folder: RunFolder) -> Output:
        analyses = sweep([study.dataset for study in self.studies.values()], runner, self.unusable)
        self.unusable.require(analyses)
        studies = [self.studies[analysis.dataset.name] for analysis in analyses]
        scores = [ProbabilityScores(study, self.settings.seed) for study in studies]
        ensemble = add_global_ensemble(analyses)
        models = [saved_models(a, _zone_model(s)) for a, s in zip(analyses, studies, strict=True)]
        entries = conclude(analyses, models, runner, folder)
        each = zip(entries, analyses, scores, judged_probabilities(scores), strict=True)
        findings = Findings(
            **vars(tally(cell_statuses(analyses), self.unusable)),
            datasets=[
                QuakeEntry(
                    **vars(entry),
                    zone=score.study.question.zone,
                    magnitude=score.study.question.magnitude,
                    horizon=score.study.question.horizon,
                    mc=score.study.question.mc,
                    alarm_threshold=score.study.threshold,
                    probability=probability,
                    etas=score.tested("etas"),
                    search=search_details(analysis),
                    seismic=zone_details(score.study, analysis),
                    forecasts=score.details(),
                )
                for entry, analysis, score, probability in each
            ],
            global_ensemble=ensemble,
            catalog=self.catalog,
            ranking=rank_across(analyses, independent=_share_no_events(studies)),
        )
        return Output(findings, results_table(analyses))


def _test_period(catalog: pd.DataFrame, settings: QuakeSettings) -> tuple[float, float]:
    """The cut and the end. A share to train on is of the years that are learned from."""
    events, _ = events_in(catalog, Zone(""), settings)
    first, last = to_days(events["time"].iloc[[0, -1]])
    end = min(settings.end_day, to_days(catalog["time"].tail(1))[0])
    if training_share(settings.split):
        start = settings.start_day
        first = usable_start(events, settings.mc) if start is None else max(first, start)
    return time_cut(settings.split, np.array([min(first, last), end])), float(end)


def _zone_model(study: ZoneStudy) -> ZoneModel:
    settings, history = study.models.settings, study.history
    centre = Zone("", history.latitudes[0], history.longitudes[0])
    return ZoneModel(
        question=study.question,
        threshold=study.threshold,
        trained_until=study.cut,
        covered=replace(centre, radius_km=centre.distance_km(study.models.chosen.events).max()),
        smallest=history.magnitudes.min(),
        start=settings.start,
        min_depth=settings.min_depth,
        max_depth=settings.max_depth,
    )


def _share_no_events(studies: list[ZoneStudy]) -> bool:
    events = np.concatenate([study.models.chosen.events.index for study in studies])
    return len(np.unique(events)) == len(events)
