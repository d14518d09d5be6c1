import numpy as np

from tamiz.seismic.features.labels import clock_times, event_times, labels
from tamiz.seismic.zones import Zone


def test_magnitudes_on_an_edge_survive_float_error(history_of):
    history = history_of([0, 1, 2, 3], np.float32([4.14, 4.15, 5.0, 5.1]), mc=4.2)
    assert history.days.tolist() == [1, 2, 3]
    assert history.is_target(5.1).tolist() == [False, False, True]


def test_events_beyond_the_zone_are_kept_apart(history_of):
    zone = Zone("circle", 0.0, 0.0, 100.0)
    history = history_of([0, 1], [4.0, 5.0], zone=zone, latitude=[0.5, 1.0])
    assert history.magnitudes.tolist() == [4.0]


def test_the_window_is_open_at_its_start_and_closed_at_its_end(history_of):
    history = history_of([0.1, 3, 5.1, 6], [5.0, 4.9, 5.0, 6.0])
    label, first = labels(history, np.array([0.09, 0.1, 5.1, 6.0, -5.0]), 5.0, 5.0)
    assert label.tolist() == [1, 1, 1, 0, 0]
    assert first.tolist() == [0, 2, 3, -1, -1]


def test_labels_without_any_target(history_of):
    label, first = labels(history_of([0, 1], [3.0, 3.0]), np.array([0.0]), 5.0, 5.0)
    assert (label.tolist(), first.tolist()) == ([0], [-1])


def test_rows_start_at_the_70th_event_and_simultaneous_events_share_one(history_of):
    history = history_of([*range(71), 70, 72], np.full(73, 3.0))
    assert event_times(history).tolist() == [69, 70, 72]
    assert clock_times(history, 60, 80, 5).tolist() == [70, 75]
