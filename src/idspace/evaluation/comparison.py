"""`evaluate`: methods, under a protocol, with optional sweeps."""

import inspect
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from idspace import metrics
from idspace.errors import IdspaceError
from idspace.evaluation.dataset import Dataset
from idspace.evaluation.papers import PAPERS
from idspace.evaluation.protocols import PROTOCOLS, Items, has_sessions, parse_protocol
from idspace.evaluation.results import RATE, Evaluation, Result
from idspace.evaluation.trials import Item, Runner
from idspace.features.options import ReadOptions
from idspace.io.sources import Source, infer_kind
from idspace.recognition.kinds import check_kind
from idspace.recognition.methods import SEMI_SUPERVISED, Method, parameter_names, parse_method
from idspace.work import parallel_map


def evaluate(
    source: Source,
    probes: Sequence[Source] = (),
    *,
    kind: str | None = None,
    methods: Sequence[str] = (),
    protocol: str | None = None,
    sweeps: Mapping[str, Sequence[Any]] | None = None,
    paper: str | None = None,
    transductive: bool = False,
    seed: int = 0,
    **options: Any,
) -> Evaluation:
    """Compare `methods` on `source`, or with `source` as the gallery against each of `probes`.

    `paper` sets a paper's methods and protocol. `transductive` adds, for the methods that can use
    unlabelled data, a run in which the probes are that data. `options` are those of `ReadOptions`.
    """
    if paper:
        if paper not in PAPERS:
            raise IdspaceError(f"unknown paper {paper!r}: use {', '.join(PAPERS)}")
        methods, transductive = [*PAPERS[paper].methods, *methods], transductive or PAPERS[paper].transductive
        protocol = protocol or (None if probes else PAPERS[paper].protocol)
    kind = check_kind(kind or infer_kind([source]))
    parsed = [parse_method(spec, kind) for spec in methods or ["default"]]
    if protocol and (parse_protocol(protocol)[0] == "probes") != bool(probes):
        raise IdspaceError("the probes protocol, and no other, takes --probe")
    data = Dataset.read(source, probes, kind, ReadOptions(**options))
    by_session = has_sessions(_items(data, range(len(data.readings)), seed))
    protocol = protocol or ("probes" if probes else "sessions" if by_session else "recordings")

    results = []
    for method, setting, blank in list(_runs(parsed, protocol, sweeps or {}, kind)):
        can_use_probes = transductive and method.name in (*SEMI_SUPERVISED, "default")
        for sees_probes in (False, True) if can_use_probes else (False,):
            results.append(_run(data, method, setting, seed, replace(blank, transductive=sees_probes)))
    failures = [f"{reading.recording.path}: {reading.error}" for reading in data.readings if reading.error]
    return Evaluation(
        str(source),
        protocol,
        _description(data, kind, protocol),
        results,
        list(dict.fromkeys(data.notes)),
        failures,
    )


def _runs(
    methods: list[Method], protocol: str, sweeps: Mapping[str, Sequence[Any]], kind: str
) -> Iterator[tuple[Method, str, Result]]:
    """Each run's method and protocol, and its result with no scores yet."""

    def with_setting(spec: str, name: str, value: Any) -> str:
        return f"{spec}{',' if ':' in spec else ':'}{name}={value}"

    of_protocol = set(parse_protocol(protocol)[1])
    names = [of_protocol | parameter_names(method) for method in methods]
    if unknown := set(sweeps).difference(*names):
        raise IdspaceError(f"neither the protocol nor a method has the parameter {min(unknown)!r}")
    for method, own in zip(methods, names, strict=True):
        swept = [(name, value) for name in sweeps if name in own for value in sweeps[name]]
        if not swept:
            yield method, protocol, Result(method.spec)
        for setting in swept:
            blank = Result(method.spec, sweep=setting)
            if setting[0] in of_protocol:
                yield method, with_setting(protocol, *setting), blank
            else:
                yield parse_method(with_setting(method.spec, *setting), kind), protocol, blank


def _run(data: Dataset, method: Method, protocol: str, seed: int, result: Result) -> Result:
    name, parameters = parse_protocol(protocol)
    try:
        encoded = data.encoded(method)
    except IdspaceError as error:
        return replace(result, error=str(error))
    parts = list(enumerate(encoded))
    if name == "mmc":
        parts = [(i, each.sample(row)) for i, each in parts if each for row in range(len(each))]
    items = _items(data, [index for index, _ in parts], seed)
    trials = [
        t
        for t in PROTOCOLS[name](items, **parameters)
        if any(len(r.probes) and len(r.gallery) for r in t.rounds)
    ]
    if not trials:
        raise IdspaceError(f"the {protocol} protocol finds nobody with enough recordings")
    used = {
        items.people[i]
        for trial in trials
        for i in np.concatenate([trial.training, *(r.probes for r in trial.rounds)])
    }
    if left_out := sorted({str(reading.recording.person) for reading in data.readings} - used):
        data.notes.append(f"left out by the {protocol} protocol: {', '.join(left_out)}")
    named = [
        Item(str(data.readings[i].recording.path), str(person), data.readings[i].digest, each)
        for (i, each), person in zip(parts, items.people, strict=True)
    ]
    runner = Runner(named, RATE if name == "open" else None, result.transductive)
    start = time.perf_counter()
    try:
        outcomes = parallel_map(runner, trials, result.label, threaded=True)
    except IdspaceError as error:
        return replace(result, error=str(error))
    result.seconds = time.perf_counter() - start
    result.blocks = [block for outcome in outcomes for block in outcome.blocks if block.probes]
    if spread := [o for o in outcomes if 1 < len(set(o.whose)) < len(o.whose)]:
        result.separability = metrics.Separability(
            *np.mean([metrics.separability(o.templates, o.whose) for o in spread], axis=0).tolist()
        )
    result.templates = outcomes[0].templates, outcomes[0].whose
    return result


def _items(data: Dataset, indices: Sequence[int], seed: int) -> Items:
    recordings = [data.readings[index].recording for index in indices]
    people, sessions = (
        np.array([r.person for r in recordings]),
        np.array([r.session or "" for r in recordings]),
    )
    return Items(people, sessions, np.array(data.sets)[indices], np.random.default_rng(seed))


def _description(data: Dataset, kind: str, protocol: str) -> str:
    people = len({reading.recording.person for reading in data.readings})
    what = " ".join((inspect.getdoc(PROTOCOLS[parse_protocol(protocol)[0]]) or "").split()).replace("`", "")
    return f"{len(data.readings):,} {kind} recordings of {people:,} people. Protocol {protocol}. {what}"
