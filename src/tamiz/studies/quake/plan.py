"""Planning a data set for each zone and magnitude of `quake`, and carrying the plan out."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.schema import to_days
from tamiz.engine.sweep import Unusable, sweep
from tamiz.runs.forecast import ZoneModel
from tamiz.runs.results.quake import CatalogDescription, Findings, QuakeEntry
from tamiz.seismic.catalogs.examples import EXAMPLES
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.zones import Zone, parse_zone
from tamiz.studies.common.across import add_global_ensemble, rank_across
from tamiz.studies.common.conclusions import cell_statuses, conclude, results_table, tally
from tamiz.studies.common.details import search_details
from tamiz.studies.common.launch import Output, launch
from tamiz.studies.common.outputs import saved_models
from tamiz.studies.common.sources import Source, sources_of
from tamiz.studies.common.table_splits import time_cut
from tamiz.studies.quake.zone_details import ProbabilityScores, judged_probabilities, zone_details
from tamiz.studies.quake.zone_study import ForecastTask, ZoneStudy

if TYPE_CHECKING:
    from collections.abc import Sequence

    from tamiz.engine.events import Progress
    from tamiz.engine.runner import Runner
    from tamiz.runs.folder import RunFolder
    from tamiz.runs.run import Run
    from tamiz.studies.common.settings import Execution
    from tamiz.studies.quake.settings import QuakeSettings

_DEFAULT_MAGNITUDE = 5.0


def start(catalogs: Sequence[object], settings: QuakeSettings, execution: Execution) -> Run:
    sources = sources_of(catalogs)
    return launch("quake", settings, execution, sources, lambda p: _Plan(sources, settings, p))


class _Plan:
    def __init__(self, sources: list[Source], settings: QuakeSettings, progress: Progress) -> None:
        self.settings, self.unusable = settings, Unusable()
        zones = list(dict.fromkeys(parse_zone(text) for text in settings.zone))
        catalog = read_catalog(*(source.data for source in sources), **settings.reading)
        examples = [EXAMPLES[s.location] for s in sources if s.location in EXAMPLES]
        example = examples[0] if len(examples) == len(sources) == 1 else None
        credits = [bundled.credit for bundled in examples]
        self.catalog = CatalogDescription(len(catalog), catalog.attrs.get("repairs", {}), credits)
        if catalog.empty:
            left_out = "".join(f" {why}: {n:,}." for why, n in self.catalog.repairs.items())
            raise InputError(
                f"{sources[0].name} holds no earthquakes.{left_out} Use another catalog."
            )
        for repair, count in self.catalog.repairs.items():
            progress.say(f"Catalog: {repair} ({count:,}).")
        cut = time_cut(settings.split, to_days(catalog["time"]))
        mc = example.mc if example and settings.mc is None else settings.mc
        self.studies: dict[str, ZoneStudy] = {}
        for zone in zones or [example.zone if example else Zone("whole catalog")]:
            usual = example.magnitude if example else zone.magnitude or _DEFAULT_MAGNITUDE
            for magnitude in dict.fromkeys(settings.magnitude or [usual]):
                name = f"{zone.name} M{magnitude:g}"
                with self.unusable.catching(name):
                    self.studies[name] = ZoneStudy(
                        name, catalog, zone, magnitude, mc, cut, settings
                    )
        self.unusable.require(list(self.studies))

    def carry_out(self, runner: Runner, folder: RunFolder) -> Output:
        seed = self.settings.seed
        tasks = {
            name: ForecastTask(f"forecast-{i}", s.question, s.history, s.dataset.folds, s.cut)
            for i, (name, s) in enumerate(self.studies.items())
        }
        datasets = [study.dataset for study in self.studies.values()]
        swept = sweep(datasets, runner, self.unusable, also_run=list(tasks.values()))
        analyses, scores = [], []
        for analysis in swept:
            name = analysis.dataset.name
            forecaster = runner.result(tasks[name].key)
            if isinstance(forecaster, str):
                self.unusable.reasons[name] = forecaster
            else:
                analyses.append(analysis)
                scores.append(ProbabilityScores(self.studies[name], forecaster, seed))
        self.unusable.require(analyses)
        ensemble = add_global_ensemble(analyses)
        models = [saved_models(a, _zone_model(s)) for a, s in zip(analyses, scores, strict=True)]
        entries = conclude(analyses, models, folder)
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
            ranking=rank_across(analyses, independent=_share_no_events([s.study for s in scores])),
        )
        return Output(findings, results_table(analyses))


def _zone_model(scores: ProbabilityScores) -> ZoneModel:
    study = scores.study
    centre = Zone("", study.history.latitudes[0], study.history.longitudes[0])
    return ZoneModel(
        question=study.question,
        forecaster=scores.forecaster,
        thresholds=study.thresholds,
        usual=scores.clock.base_rate,
        trained_until=study.cut,
        covered=replace(centre, radius_km=centre.distance_km(study.events).max()),
        smallest=study.history.magnitudes.min(),
    )


def _share_no_events(studies: list[ZoneStudy]) -> bool:
    events = np.concatenate([study.events.index for study in studies])
    return len(np.unique(events)) == len(events)
