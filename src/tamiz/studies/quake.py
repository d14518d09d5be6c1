"""The earthquake study: can any method forecast large events better than the aftershock law?"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.schema import to_days
from tamiz.seismic.catalogs.examples import EXAMPLES
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.zones import Zone, parse_zone
from tamiz.studies.across import add_global_ensemble, rank_across
from tamiz.studies.conduct import Execution, Findings, Source, conduct, sources_of
from tamiz.studies.engine import Unusable, analyse, conclude, require_cells
from tamiz.studies.forecast import ZoneModel
from tamiz.studies.outputs import saved_models
from tamiz.studies.settings import QuakeSettings
from tamiz.studies.table_splits import time_cut
from tamiz.studies.zone_details import ProbabilityScores, probability_entries, zone_details
from tamiz.studies.zone_study import ForecastTask, ZoneStudy

if TYPE_CHECKING:
    from tamiz.engine.progress import Progress
    from tamiz.engine.runner import Runner
    from tamiz.studies.run import Run

_DEFAULT_MAGNITUDE = 5.0


def quake(*catalogs: Any, **options: Any) -> Run:
    """Sweep resamplers and classifiers over seismic indicators, against Omori and ETAS baselines.

    Parameters
    ----------
    *catalogs : paths, data frames, "example:japan" or "example:chile"
        Merged into one catalog.
    zone : a name, "LAT,LON,RADIUS_KM" or a list of those, default the whole catalog
    magnitude : float or list of float, default a named zone's usual target, else 5
    mc : float, default estimated from the events before the test cut
    horizon : float, default 5
        Days that a forecast covers.
    split : float or date, default 2/3
        The share of the calendar to train on, or the start of the test period.
    indicators : {"all", "original"}, default "all"
        "original" uses the published 16 alone.
    min_ppv : float, optional
        The least acceptable share of alarms that come true.
    prepare, method : list of str, default the whole grid
    out : path, default a temporary folder
    metric, grid, characteristic_band, time_limit, reading, seed, jobs, cluster, quiet
        See docs/studies.md.

    Returns
    -------
    Run
    """
    execution = Execution.taken_from(options)
    settings, sources = QuakeSettings.checked(options), sources_of(catalogs)
    return conduct("quake", settings, sources, execution, lambda p: _Plan(sources, settings, p))


class _Plan:
    def __init__(self, sources: list[Source], settings: QuakeSettings, progress: Progress) -> None:
        self.settings, self.unusable = settings, Unusable()
        zones = list(dict.fromkeys(parse_zone(text) for text in settings.zone))
        catalog = read_catalog(*(source.data for source in sources), **settings.reading)
        examples = [EXAMPLES[s.location] for s in sources if s.location in EXAMPLES]
        example = examples[0] if len(examples) == len(sources) == 1 else None
        self.catalog = {
            "events": len(catalog),
            "repairs": catalog.attrs.get("repairs", {}),
            "credits": [bundled.credit for bundled in examples],
        }
        if catalog.empty:
            left_out = "".join(f" {why}: {n:,}." for why, n in self.catalog["repairs"].items())
            raise InputError(
                f"{sources[0].name} holds no earthquakes.{left_out} Use another catalog."
            )
        for repair, count in self.catalog["repairs"].items():
            progress.say(f"Catalog: {repair} ({count:,}).")
        cut = time_cut(settings, to_days(catalog["time"]))
        mc = example.mc if example and settings.mc is None else settings.mc
        self.studies: dict[str, ZoneStudy] = {}
        for zone in zones or [example.zone if example else Zone("whole catalog")]:
            usual = example.magnitude if example else zone.magnitude or _DEFAULT_MAGNITUDE
            for magnitude in dict.fromkeys(settings.magnitude or [usual]):
                name = f"{zone.name} M{magnitude:g}"
                with self.unusable.catching(name):
                    study = ZoneStudy(name, catalog, zone, magnitude, mc, cut, settings)
                    require_cells(study.dataset, settings.time_limit)
                    self.studies[name] = study
        self.unusable.require(list(self.studies))

    def carry_out(self, runner: Runner) -> Findings:
        seed = self.settings.seed
        tasks = {
            name: ForecastTask(f"forecast-{i}", s.question, s.history, s.dataset.folds, s.cut)
            for i, (name, s) in enumerate(self.studies.items())
        }
        swept = analyse(
            [study.dataset for study in self.studies.values()],
            self.settings,
            runner,
            self.unusable,
            baselines={name: study.baselines for name, study in self.studies.items()},
            also_run=list(tasks.values()),
        )
        analyses, scores = [], []
        for analysis in swept:
            name = analysis.dataset.name
            forecaster = runner.folder.result(tasks[name].key)
            if isinstance(forecaster, str):
                self.unusable.reasons[name] = forecaster
            else:
                analyses.append(analysis)
                scores.append(ProbabilityScores(self.studies[name], forecaster, seed))
        self.unusable.require(analyses)
        ensemble = add_global_ensemble(analyses)
        models = [
            saved_models(a, seed, _zone_model(s)) for a, s in zip(analyses, scores, strict=True)
        ]
        findings = conclude(analyses, models, self.unusable, runner.folder)
        for i, probabilities in enumerate(probability_entries(scores)):
            study = scores[i].study
            asked = study.question
            findings.summary["datasets"][i] |= probabilities | {
                "zone": vars(asked.zone),
                "magnitude": asked.magnitude,
                "horizon": asked.horizon,
                "mc": asked.mc,
            }
            findings.details["datasets"][i] |= {
                "seismic": zone_details(study, analyses[i]),
                "probability": scores[i].details(),
            }
        findings.summary |= {"global_ensemble": ensemble, "catalog": self.catalog}
        independent = _share_no_events([score.study for score in scores])
        findings.details["ranking"] = rank_across(analyses, independent=independent)
        return findings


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
